import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { triageMany } from '../../src/cli/triage/bulk.js';
import { incident, listIncidents } from '../../src/cli/triage/incidents.js';
import { HttpError } from '../../src/server/api/http/http-error.js';
import { rig } from '../server/api/rig.js';
import { folderWith } from '../support/cli.js';
import { HOUR, markedBoard } from '../support/scenario.js';

/** The API on a port, for commands that run in this process. */
async function setUp() {
  const site = await rig();
  const folder = folderWith({ token: 'triage', 'notes.txt': 'inc_1\n' });
  const flags = { url: await site.api.listen({ host: '127.0.0.1', port: 0 }), tokenFile: join(folder, 'token') };
  vi.stubEnv('XDG_STATE_HOME', folder);
  const [stdout] = [process.stdout, process.stderr].map((each) => vi.spyOn(each, 'write').mockReturnValue(true));
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    process.exitCode = undefined;
  });
  return { ...site, folder, flags, printed: () => stdout.mock.lastCall[0] };
}

describe('triage of many from the command line', () => {
  it('acts on every saved match, and not on one that arrived or changed since', async () => {
    const { get, post, ids, folder, flags, printed, scenario, play } = await setUp();
    const from = join(folder, 'picked');
    await listIncidents({ ...flags, unassigned: true, silenced: false, limit: '1', save: from });
    expect(readFileSync(from, 'utf8').trim().split('\n')).toHaveLength(3);
    markedBoard(scenario.wait(HOUR), '/four/', { clients: [10, 11, 12], principal: 'late' });
    play();
    await post(`incidents/${ids[0]}/acknowledge`);

    await triageMany('benign', [], { ...flags, from, note: 'a drill' });
    expect(printed()).toMatch(new RegExp(`${ids[0]} +stale.*Changed 2 of 3 incidents`, 's'));
    expect(process.exitCode).toBe(1);
    expect((await get('incidents')).items.map(({ status }) => status)).toEqual([
      'open',
      'benign',
      'benign',
      'acknowledged',
    ]);

    await triageMany('assign', [ids[0].slice(4, 10)], { ...flags, to: 'day-shift' });
    expect((await get(`incidents/${ids[0]}`)).assignee).toBe('day-shift');
    await expect(triageMany('resolve', [], flags)).rejects.toThrow('give either ids, or --from');
    await expect(triageMany('resolve', [], { ...flags, from: join(folder, 'notes.txt') })).rejects.toThrow('line 1');
    await expect(incident(ids[0], 'resolve', '', { ...flags, revision: '0-a' })).rejects.toThrow('has changed');
  });

  it('saves a comment once when the command is run again after lost answers, and anew after that', async () => {
    const { get, ids, backend, folder, flags } = await setUp();
    const { submit } = backend;
    backend.submit = async (entry) => {
      await submit(entry);
      throw new HttpError(504, 'no answer', { 'retry-after': '60' });
    };
    const comment = () => incident(ids[0], 'comment', 'seen', flags);
    await expect(comment()).rejects.toThrow('Run the same command again');
    backend.submit = submit;
    for (const total of [1, 2]) {
      await comment();
      expect((await get('audit')).total).toBe(total);
    }
    expect(readdirSync(join(folder, 'spoor/unanswered'))).toEqual([]);
  });
});
