import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, renameSync, rmSync, statfsSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { defaultSettings } from '../../model/settings.js';
import { Engine } from '../../src/engine/engine.js';
import { boardLines, combinedLine, ordinaryLines, START } from '../support/board-log.js';
import { folderWith, jsonLines, spoor, startSpoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, journalOf, launchDaemon, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';

/** Most of the time goes on starting, so two daemons, each with its own data, share the kills. */
const DAEMONS = 2;
const KILLS = Math.ceil(Number(process.env.SPOOR_TEST_KILLS ?? 100) / DAEMONS);
const SEED = Number(process.env.SPOOR_TEST_SEED ?? 1);
/** Far enough apart that no board is taken for the return of another. */
const ROUND_MS = 3_600_000;
const PUSH_TOKEN = 'push-token-for-tests';
const PUSHED_LINES = 20;

/** A board, uploads and downloads. The last lines move the clock past everything that waits. */
function linesOf(round: number) {
  const from = START + round * ROUND_MS;
  const upload = (_, n) => combinedLine(from + 30_000, 200, `PUT /builds/${round}/part-${n}.o`, 201);
  return [
    ...boardLines(`/place-${round}/`, from),
    ...Array.from({ length: 100 }, upload),
    ...ordinaryLines(500, from + 60_000),
  ];
}

const idsOf = (records) => records.map(({ id }) => id).sort();
const countTo = (last: number) => Array.from({ length: last }, (_, n) => n + 1);

/** Starts a daemon, lets it finish, and holds all that it has ever said against a scan and against its own journal. */
async function expectNothingLostOrDoubled(folder: string, receiver, logs: string[], lines: Record<string, number>) {
  const daemon = await startDaemon(folder);
  for (const [store, events] of Object.entries(lines)) {
    expect(await daemon.taken(store, events)).toMatchObject({ events, rejected: 0 });
  }
  await until(async () => (await daemon.get('/status')).outputs.webhook.pending === 0);
  const { items } = await daemon.get('/incidents?limit=500');
  const findings = [];
  for (const { id } of items) findings.push(...(await daemon.get(`/incidents/${id}`)).findingRecords);
  expect((await daemon.stop()).status).toBe(0);
  expect(daemon.output.stderr).not.toContain('damaged');

  const scanned = jsonLines((await spoor(['scan', '--json', ...logs], { cwd: folder })).stdout);
  expect(items.length).toBeGreaterThan(0);
  expect(idsOf(items)).toEqual(idsOf(scanned.filter(({ type }) => type === 'incident')));

  const journal = await journalOf(folder);
  const engine = new Engine(defaultSettings());
  expect(journal.filter((entry) => 'damage' in entry || !engine.take(entry))).toEqual([]);
  const events = journal.flatMap((entry) => entry.events ?? []);
  for (const [name, count] of Object.entries(lines)) {
    expect(events.filter(({ store }) => store === name)).toHaveLength(count);
  }
  const byId = (a, b) => a.id.localeCompare(b.id);
  const cited = new Set(engine.incidents().flatMap((incident) => incident.findings));
  const replayed = JSON.parse(JSON.stringify(engine.findings().filter(({ id }) => cited.has(id))));
  expect(findings.sort(byId)).toMatchObject(replayed.sort(byId));

  // An alert is repeated only if the end came between sending it and noting that, and then it is the same alert.
  const sent = receiver.of('incident.');
  expect([...new Set(sent.map(({ id }) => id))]).toEqual(engine.takeAlerts().map(({ id }) => id));
  expect(new Set(sent.map(({ id, raw }) => id + raw)).size).toBe(new Set(idsOf(sent)).size);
  return { events, journal, incidents: items };
}

/** A shipper that sends each batch again, under its own key, until it has heard that it is on the disk. */
class Shipper {
  batches = 0;

  async send(url: string) {
    const body = ordinaryLines(PUSHED_LINES, START + this.batches * PUSHED_LINES * 1000).join('');
    const headers = { authorization: `Bearer ${PUSH_TOKEN}`, 'idempotency-key': `batch-${this.batches}` };
    const response = await fetch(`${url}/ingest/pushed`, { method: 'POST', headers, body }).catch(() => undefined);
    if (response?.ok) this.batches++;
    return response !== undefined;
  }
}

async function killAgainAndAgain(seed: number) {
  // A slow answer leaves room for a kill between an alert and the note that it was sent.
  const receiver = await startReceiver((response) => setTimeout(() => response.end(), 20));
  const folder = folderWith({ 'dav.log': '', 'control.jsonl': '' });
  const file = join(folder, 'dav.log');
  configure(folder, {
    stores: { dav: { sources: [{ file: 'dav.log*' }] }, pushed: { sources: [{ push: { token: PUSH_TOKEN } }] } },
    control: [{ file: 'control.jsonl' }],
    outputs: [{ webhook: receiver.url }],
    // Each start takes another free port, which would otherwise be in the alerts' links.
    publicUrl: 'https://spoor.example.com',
  });
  const logs = ['dav.log'];
  const shipper = new Shipper();
  const chance = fc.noBias(fc.nat(999).map((n) => n / 1000));
  const draws = fc.sample(fc.record({ phase: chance, moment: chance, cut: chance }), { seed, numRuns: KILLS });
  let unwritten = '';
  let startMs = 500;

  for (const [round, { phase, moment, cut }] of draws.entries()) {
    const record = { time: new Date(START + round * ROUND_MS).toISOString(), type: 'run.start', run: `run-${round}` };
    appendFileSync(join(folder, 'control.jsonl'), `${JSON.stringify(record)}\n`);
    // Most kills find half a line at the end of the file, and some a rotation that nobody saw.
    const isRotated = (round + 1) % Math.ceil(KILLS / 2) === 0 || round === KILLS - 1;
    const text = unwritten + linesOf(round).join('');
    const end = isRotated ? text.length : text.length - Math.floor(cut * 200);
    appendFileSync(file, text.slice(0, end));
    unwritten = text.slice(end);

    const launchedAt = Date.now();
    const { child, output, ended } = launchDaemon(folder);
    let shipping: Promise<void> | undefined;
    if (phase < 0.25) await sleep((0.5 + moment / 2) * startMs);
    else {
      const [, url] = await until(() => {
        if (child.exitCode !== null) throw new Error(`start ${round} failed: ${output.stderr}`);
        return /"url":"(http:[^"]+)".*"listening"/.exec(output.stderr);
      }, 120_000);
      const listeningMs = Date.now() - launchedAt;
      startMs = listeningMs;
      shipping = (async () => {
        while (await shipper.send(url));
      })();
      // In step with the machine's speed, so that a slow one is still met at work.
      await sleep(moment * 0.6 * listeningMs);
    }
    child.kill('SIGKILL');
    expect(await ended).toMatchObject({ status: null, stderr: expect.not.stringContaining('damaged') });
    await shipping;
    if (isRotated) {
      logs.push(`dav.log.${logs.length}`);
      renameSync(file, join(folder, logs.at(-1)));
      writeFileSync(file, '');
    }
  }

  const last = await startDaemon(folder);
  await shipper.send(last.url);
  expect(await launchDaemon(folder).ended).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another spoor'),
  });
  await last.stop('SIGKILL');

  const lines = { dav: KILLS * linesOf(0).length, pushed: shipper.batches * PUSHED_LINES };
  const { events, journal, incidents } = await expectNothingLostOrDoubled(folder, receiver, logs.slice(1), lines);
  expect(incidents).toHaveLength(KILLS);
  expect(events.filter(({ store }) => store === 'pushed').map(({ line }) => line)).toEqual(countTo(lines.pushed));
  expect(journal.flatMap(({ record }) => record?.run ?? [])).toEqual(draws.map((_, round) => `run-${round}`));
}

it(`loses and doubles nothing over ${DAEMONS * KILLS} kills at random moments`, { timeout: 1_800_000 }, async () => {
  await Promise.all(countTo(DAEMONS).map((n) => killAgainAndAgain(SEED * DAEMONS + n)));
});

/** A folder whose room can be taken away: a small tmpfs where this user may mount one, else a limit on file sizes. */
function smallDisk() {
  const path = mkdtempSync(join(tmpdir(), 'spoor-disk-'));
  const ballast = join(path, 'ballast');
  const isMounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', path]).status === 0;
  onTestFinished(() => {
    if (isMounted) spawnSync('umount', ['--lazy', path]);
    rmSync(path, { recursive: true, force: true });
  });
  return {
    path,
    /** Gives the options under which a process finds only so much room. */
    leave(kibibytes: number) {
      if (!isMounted) return { maxFileBlocks: Math.max(1, 2 * kibibytes) };
      const { bavail, bsize } = statfsSync(path);
      writeFileSync(ballast, Buffer.alloc(bavail * bsize - kibibytes * 1024));
      return {};
    },
    makeRoom: () => rmSync(ballast, { force: true }),
  };
}

it('says so when the disk is full, at whatever point, and goes on once there is room', {
  timeout: 600_000,
}, async () => {
  const receiver = await startReceiver();
  const disk = smallDisk();
  const folder = folderWith({ 'dav.log': '' });
  symlinkSync(disk.path, join(folder, 'data'));
  configure(folder, { stores: { dav: { sources: [{ file: 'dav.log' }] } }, outputs: [{ webhook: receiver.url }] });
  let rounds = 0;
  const writeMore = () =>
    appendFileSync(
      join(folder, 'dav.log'),
      countTo(10)
        .flatMap(() => linesOf(rounds++))
        .join(''),
    );

  async function expectFullWith(kibibytes: number) {
    const options = { cwd: folder, env: { SPOOR_ADMIN_TOKEN: ADMIN_TOKEN }, ...disk.leave(kibibytes) };
    const { status, stderr } = await startSpoor(['run', '--config', 'spoor.yaml'], options).ended;
    // LMDB may have had its own say before, with no end to its line.
    expect(stderr).toMatch(/spoor: cannot write .* make room and start again\.\n$/);
    expect(status).toBe(2);
    disk.makeRoom();
  }

  // From before its first file to the middle of its work, and then with state to lose.
  writeMore();
  for (const kibibytes of [0, 8, 12, 52, 100]) await expectFullWith(kibibytes);
  const daemon = await startDaemon(folder);
  await daemon.taken('dav', rounds * linesOf(0).length);
  await daemon.stop();
  writeMore();
  for (const kibibytes of [0, 4, 40]) await expectFullWith(kibibytes);

  const lines = rounds * linesOf(0).length;
  const { events } = await expectNothingLostOrDoubled(folder, receiver, ['dav.log'], { dav: lines });
  expect(events.map(({ line }) => line)).toEqual(countTo(lines));
});
