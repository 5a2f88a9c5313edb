import { createHash } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { findByShortId } from '../../model/short-id.js';
import { buildInMemoryHistory } from '../../src/archive/query/open-history.js';
import { Engine } from '../../src/engine/engine.js';
import { INVESTIGATIONS } from '../../src/investigate/api/queries.js';
import { investigationRoutes } from '../../src/investigate/api/routes.js';
import { verifyBundle } from '../../src/investigate/bundle/verify.js';
import { inProcessQueries } from '../../src/server/queries/queries.js';
import { rig } from '../server/api/rig.js';
import { folderWith } from '../support/cli.js';
import { HOUR, markedBoard, Scenario } from '../support/scenario.js';

async function served({ backend = {} } = {}) {
  const scenario = markedBoard(new Scenario(), '/one/', { notes: 9 }).wait(HOUR).act(9, 'read', '/later');
  const history = await buildInMemoryHistory(new Engine(scenario.settings, []), [[...scenario.entries]]);
  const queries = inProcessQueries(history, INVESTIGATIONS);
  const parts = await rig({ scenario, backend: { queries, ...backend }, plugins: [investigationRoutes] });
  return { ...parts, id: parts.ids[0] };
}

describe('a short id', () => {
  const items = [{ id: 'inc_0782aa' }, { id: 'inc_0782bb' }, { id: 'fnd_0782cc' }];

  it.each(['inc_0782a', '0782a', '0782AA'])('finds its record as %s', (given) => {
    expect(findByShortId(given, ['inc'], items)).toBe(items[0]);
  });

  it.each(['', 'inc_', '782', 'fnd_0782', '0782c'])('finds no incident as "%s"', (given) => {
    expect(findByShortId(given, ['inc'], items)).toBeUndefined();
  });

  it('names the candidates if there are several', () => {
    expect(() => findByShortId('0782', ['inc'], items)).toThrow('0782 could be inc_0782aa and inc_0782bb');
  });

  it('works in every route that takes an id', async () => {
    const { ask, get, post, id } = await served();
    const short = id.slice(4, 10);
    const [finding] = (await post(`incidents/${short}/comment`, { note: 'looking' })).findings;
    expect(await get(`incidents/${short}`)).toMatchObject({ id, audit: [{ note: 'looking' }] });
    expect((await get(`audit?incident=${short}`)).total).toBe(1);
    expect((await get(`findings/${finding.slice(4, 10)}`)).id).toBe(finding);
    expect((await get(`explain?subject=${finding.slice(4, 10)}`)).prefix).toBe('/one/');
    expect((await get(`replay?incident=${short}`)).incidents).toMatchObject([{ id }]);
    expect(await get(`trace?subject=${short}`)).toEqual(await get(`incidents/${short}/trace`));
    expect((await get(`trace?subject=${id[4]}`)).totals).toEqual((await get(`incidents/${id}/trace`)).totals);
    expect((await get(`teardown?surface=${short}`)).message).toContain('dav:/one/');
    const [surface] = (await get('surfaces')).items;
    expect((await get(`surfaces/${surface.id.slice(4, 10)}`)).id).toBe(surface.id);
    const silence = await post('silences', { match: { incident: short }, reason: 'a drill', for: '1h' });
    expect((await ask(`DELETE silences/${silence.id.slice(4, 8)}`)).json()).toMatchObject({
      id: silence.id,
      endedAt: expect.any(String),
    });
  });
});

describe("the responder's routes", () => {
  it('cut the lists of a trace on request, and refuse what makes no sense', async () => {
    const { get, id } = await served();
    expect(await get(`incidents/${id}/trace?limit=2`, 'read')).toMatchObject({
      containment: { traces: { length: 2 } },
      totals: { traces: 9 },
    });
    const backwards = 'from=2026-03-05T00:00:00Z&to=2026-03-04T00:00:00Z';
    for (const path of ['replay', 'trace', `trace?subject=a&${backwards}`, `incidents/${id}/trace?hops=0`]) {
      expect((await get(path)).statusCode, path).toBe(400);
    }
    expect(await get('trace?subject=nobody')).toMatchObject({ statusCode: 409, message: /no actor called nobody/ });
  });

  it('give a bundle only for the export right, audit its digest, and leave no file behind', async () => {
    const { ask, get, post, id } = await served();
    const [temporary, file] = [folderWith(), join(folderWith(), 'case.tar.gz')];
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { token } = await post('tokens', { name: 'responder', rights: ['export'] });
    expect((await ask(`GET incidents/${id}/bundle`, 'triage')).statusCode).toBe(403);
    expect((await ask(`GET incidents/${id}/report`, 'read')).body).toContain('<h2>To contain');
    expect((await ask(`HEAD incidents/${id}/bundle`, token)).statusCode).toBe(200);
    expect((await get(`incidents/${id}`, token)).audit).toEqual([]);

    // More than may be under way at once, so each must have given up its place.
    for (const _ of [1, 2]) await ask(`GET incidents/${id}/bundle`, token);
    const { rawPayload, headers } = await ask(`GET incidents/${id}/bundle`, token);
    const sha256 = createHash('sha256').update(rawPayload).digest('hex');
    expect([headers['spoor-sha256'], readdirSync(temporary)]).toEqual([sha256, []]);
    const { audit } = await get(`incidents/${id}`);
    expect(audit).toMatchObject([{}, {}, { action: 'export', author: 'responder', subject: sha256 }]);
    writeFileSync(file, rawPayload);
    expect(await verifyBundle(file, { sha256, replay: true })).toMatchObject({ verified: true, problems: [] });
  });

  it('give no bundle that could not be audited', async () => {
    const { ask, id } = await served({ backend: { submit: () => Promise.reject(new Error('down')) } });
    expect((await ask(`GET incidents/${id}/bundle`)).statusCode).toBe(503);
  });
});
