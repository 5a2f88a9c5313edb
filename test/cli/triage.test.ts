import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { boardLines, combinedLine, START } from '../support/board-log.js';
import { folderWith, jsonLines, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, journalOf, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';

const SECRET = 'hunter2hunter2';
/** Sets a terminal's title, clears its screen and turns its text around. */
const HOSTILE = '/a%1B]0;x%07%C2%9B2J%E2%80%AE/';
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not get through
const ACTIVE = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u202e]/;

async function setUp(lines: string[]) {
  const receiver = await startReceiver();
  const folder = folderWith({ 'dav.log': lines.join('') });
  configure(folder, {
    stores: { dav: { lateness: '1s', sources: [{ file: 'dav.log' }] } },
    outputs: [{ webhook: receiver.url }],
  });
  const site = { receiver, folder, daemon: await startDaemon(folder) };
  const run = (words: string, SPOOR_TOKEN = ADMIN_TOKEN) =>
    spoor(words.split(' '), { cwd: folder, env: { SPOOR_URL: site.daemon.url, SPOOR_TOKEN } });
  const say = async (words: string, token?: string) => {
    const { status, stdout, stderr } = await run(words, token);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  return Object.assign(site, { run, say });
}

describe('triage from the command line', () => {
  it('works an incident to its end, under the name of a token, and survives a kill', async () => {
    const site = await setUp(boardLines());
    const { receiver, folder, run, say } = site;
    const { id } = (await until(() => receiver.of('incident.opened')[0])).body.data;
    await site.daemon.taken('dav', 24);
    const token = (await say('tokens create night-shift --right triage')).trim();
    writeFileSync(join(folder, 'token'), `\ufeff${token}\r\n`);

    expect(await say('incidents', token)).toMatch(new RegExp(`${id} +\\w+ +open +- +2026-03-04 10:00 +.*dav:/shared/`));
    await say(`incident ${id.slice(4, 8)} assign day-shift --token-file token`, 'wrong');
    expect(await say(`incident ${id} benign a work queue`, token)).toContain('dav:/shared/ for the account ci');
    expect(await run(`incident ${id} benign --sanction`, token)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('needs the control right too'),
    });
    expect(await say(`incident ${id} benign --sanction --for 1d`)).toContain('Filed');
    const resolved = await until(() => receiver.of('incident.resolved')[0]);
    expect(resolved.body.data).toMatchObject({
      id,
      status: 'benign',
      resolution: { by: 'night-shift', note: 'a work queue' },
    });

    await site.daemon.stop('SIGKILL');
    expect(readFileSync(join(folder, 'data/state.mdb')).includes(token)).toBe(false);
    site.daemon = await startDaemon(folder);
    expect(await say(`incident ${id}`, token)).toMatch(/Status +benign, assigned to day-shift/);
    await say('tokens revoke night-shift');
    expect((await run('incidents', token)).stderr).toContain('HTTP 401');
    const actions = ['token.create', 'assign', 'benign', 'benign', 'token.revoke'];
    const audited = jsonLines(await say('audit --json')).map(({ action }) => action);
    // The sanction is a control record, so the journal has no action for it.
    expect(audited.toReversed()).toEqual(actions.toSpliced(-1, 0, 'sanction'));
    expect(await say('audit')).toContain('made the token night-shift: it has the right triage');
    const journal = await journalOf(folder);
    expect(journal.flatMap(({ action }) => action ?? [])).toEqual(actions);
    expect(journal.flatMap(({ record }) => record ?? [])).toMatchObject([{ type: 'sanction', principal: 'ci' }]);
  }, 180_000);

  it('keeps a silenced incident and alerts when the silence ends, with logged text inert and secrets masked', async () => {
    const { receiver, folder, daemon, say } = await setUp([]);
    const [silence] = jsonLines(await say('silences add --store dav --for 2h --reason drill\u001b[2J --json'));
    const leaky = combinedLine(START + 24_000, 10, `PUT ${HOSTILE}zzSAY_see_this?token=${SECRET}`, 201);
    appendFileSync(join(folder, 'dav.log'), [...boardLines(HOSTILE), leaky].join(''));
    const { id } = await until(async () =>
      (await daemon.get('/incidents')).items.find(({ lastAt }) => lastAt.includes(':24')),
    );

    const shown = [];
    for (const words of ['incidents', `incident ${id}`, `incident ${id} --json`, 'silences', 'audit'])
      shown.push(await say(words));
    expect(shown[0]).toMatch(/open, silenced.*\\u001b\]0;x/);
    expect(shown.join('')).not.toMatch(ACTIVE);
    expect(receiver.of('incident.')).toEqual([]);

    await say(`silences end ${silence.id}`);
    expect((await until(() => receiver.of('incident.opened')[0])).body.data.id).toBe(id);
    const answers = await Promise.all(['/events', '/findings', '/surfaces', '/stores'].map(daemon.get));
    expect(answers[0].items).toHaveLength(25);
    expect(JSON.stringify([shown, answers, receiver.requests, daemon.output])).not.toContain(SECRET);
  }, 180_000);

  it.each([
    ['incidents', {}, 'set SPOOR_TOKEN'],
    ['incidents --url localhost:7117', { SPOOR_TOKEN: 't' }, "--url: expected the daemon's address"],
    ['incident 692f resolve --sanction', {}, '--sanction goes with benign'],
    ['silences add --store dav --reason drill', {}, 'give either --for or --until'],
  ])('%s is refused before anything is sent', async (words, env, message) => {
    expect(await spoor(words.split(' '), { env })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  it('follows no redirect, and knows a server that is not spoor', async () => {
    const { url, requests } = await startReceiver((response) => response.writeHead(302, { location: '/other' }).end());
    const { stderr } = await spoor(['incidents', '--url', new URL(url).origin], { env: { SPOOR_TOKEN: 't' } });
    expect([stderr, requests.length]).toEqual([expect.stringContaining('did not answer as spoor does'), 1]);
  });
});
