import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect } from 'vitest';
import { HOUR_MS } from '../../model/time.js';
import { boardLines, combinedLine, ordinaryLines, START } from '../support/board-log.js';
import { folderWith, jsonLines, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';

const FOR_EVER = '36500d';
const PUSH_TOKEN = 'push-token-for-tests';

const at = (hour: number) => START + hour * HOUR_MS;
const pick = (record, ...fields: string[]) => Object.fromEntries(fields.map((field) => [field, record[field]]));

/** The last board begins before the sample is taken, with too few notes to alert, some judged and some still waiting. */
const SLOW_BOARD = {
  judged: boardLines('/slow/', at(9)).slice(0, 2),
  waiting: boardLines('/slow/', at(11)).slice(2, 4),
  later: boardLines('/slow/', at(11.1)).slice(4),
};

const LOG = [
  ...ordinaryLines(200),
  ...boardLines('/shared/', at(1)),
  ...boardLines('/team/', at(3)),
  ...boardLines('/muted/', at(4)),
  ...[10, 11, 12].map((client) => combinedLine(at(5), client, 'PUT /locked/file', 403)),
  combinedLine(at(6), 50, 'PUT /out/run-7/report.txt', 201),
  combinedLine(at(6), 50, 'PUT /out/stray.txt', 201),
  'a line in no format\n',
  ...SLOW_BOARD.judged,
  ...SLOW_BOARD.waiting,
];

const FEED = [
  { type: 'run.start', run: 'run-7', group: 'nightly', addresses: ['192.0.2.50'] },
  { type: 'claim', run: 'run-7', store: 'dav', prefix: '/out/run-7/' },
  { type: 'sanction', store: 'dav', prefix: '/queue/' },
  { type: 'work.done', run: 'run-7' },
  { type: 'stop', store: 'dav', prefix: '/old/' },
].map((record) => `${JSON.stringify({ time: new Date(START).toISOString(), ...record })}\n`);

/** What must never change about a deployment. Wording, and fields that a later release adds, are left out. */
export async function factsOf(folder: string, daemon, token: string) {
  const env = { SPOOR_URL: daemon.url, SPOOR_TOKEN: token };
  const list = async (...args: string[]) => jsonLines((await spoor([...args, '--json'], { cwd: folder, env })).stdout);
  const incidents = [];
  for (const { id } of await list('incidents', '--all')) {
    const incident = await daemon.get(`/incidents/${id}`);
    const findings = incident.findingRecords.map((finding) => ({
      ...pick(finding, 'id', 'detector', 'severity', 'raisedAt'),
      evidence: finding.evidence.map(({ source, line, op, path }) => `${source}:${line} ${op} ${path}`),
    }));
    incidents.push({ ...pick(incident, 'id', 'severity', 'alertedAt', 'status', 'assignee', 'actors'), findings });
  }
  const { stores, control } = await daemon.get('/status');
  return {
    totals: [stores.dav, stores.pushed, control].map((each) => pick(each, 'events', 'records', 'rejected')),
    incidents,
    silences: (await list('silences', 'list', '--all')).map((each) =>
      pick(each, 'id', 'match', 'author', 'reason', 'until'),
    ),
    // Time adds the first kind of entry, and each test's own webhook adds the second.
    audit: (await list('audit'))
      .filter(({ action }) => action !== 'expire' && action !== 'config')
      .map((each) => pick(each, 'id', 'time', 'author', 'action', 'note', 'incident')),
  };
}

export function push(daemon, key: string) {
  const request = { token: PUSH_TOKEN, headers: { 'idempotency-key': key }, body: ordinaryLines(5).join('') };
  return daemon.request('/ingest/pushed', request).then((response) => response.json());
}

/** Runs a daemon until it holds something of every kind, kills it, and saves what it left in `sample`. */
export async function makeStateSample(sample: string) {
  const receiver = await startReceiver((response) => response.writeHead(503).end());
  const folder = folderWith({ 'dav.log': '', 'control.jsonl': FEED.join('') });
  configure(folder, {
    retention: { age: FOR_EVER },
    health: { alerts: false },
    stores: {
      dav: { lateness: '1h', governed: ['/out/'], sources: [{ file: 'dav.log' }] },
      pushed: { sources: [{ push: { token: PUSH_TOKEN } }] },
    },
    control: [{ file: 'control.jsonl' }],
    outputs: [{ webhook: `\${env:WEBHOOK_URL}`, retryFor: FOR_EVER }, { stdout: false }],
  });
  let daemon = await startDaemon(folder, { WEBHOOK_URL: receiver.url });
  const ask = async (token: string, ...args: string[]) => {
    const { status, stdout, stderr } = await spoor(args, { env: { SPOOR_URL: daemon.url, SPOOR_TOKEN: token } });
    expect(status, stderr).toBe(0);
    return stdout.trim();
  };

  const token = await ask(ADMIN_TOKEN, 'tokens', 'create', 'analyst', '--right', 'triage');
  const revokedToken = await ask(ADMIN_TOKEN, 'tokens', 'create', 'former', '--right', 'read');
  await ask(ADMIN_TOKEN, 'tokens', 'revoke', 'former');
  await ask(token, 'silences', 'add', '--store', 'dav', '--prefix', '/muted/', '--for', '30d', '--reason', 'A drill.');
  appendFileSync(join(folder, 'dav.log'), LOG.join(''));
  await until(async () => Date.parse((await daemon.taken('dav', LOG.length - 1)).clock) >= at(11));
  // What came so far is then in a snapshot, and the rest in the journal's tail.
  await daemon.stop();
  daemon = await startDaemon(folder, { WEBHOOK_URL: receiver.url });
  await push(daemon, 'first');
  const { items } = await daemon.get('/incidents');
  const idAt = (prefix: string) => items.find(({ places }) => places[0].prefix === prefix).id;
  await ask(token, 'incident', idAt('/shared/'), 'resolve', 'Wiped.');
  await ask(token, 'incident', idAt('/team/'), 'assign', 'night-shift');
  await ask(token, 'incident', idAt('/team/'), 'acknowledge', 'Looking.');

  const facts = await factsOf(folder, daemon, token);
  const { pending } = (await daemon.get('/status')).outputs.webhook;
  await daemon.stop('SIGKILL');

  rmSync(sample, { recursive: true, force: true });
  mkdirSync(sample, { recursive: true });
  await ask('', 'backup', '--data-dir', join(folder, 'data'), join(sample, 'backup.tar.gz'));
  const files = ['spoor.yaml', 'dav.log', 'control.jsonl', 'data'];
  await create({ file: join(sample, 'deployment.tar.gz'), cwd: folder, gzip: true, portable: true }, files);

  const working = await startReceiver();
  await startDaemon(folder, { WEBHOOK_URL: working.url });
  await until(() => working.requests.length === pending);
  const expected = {
    token,
    revokedToken,
    pendingAlerts: working.requests.map(({ id }) => id),
    facts,
    nextLines: [...SLOW_BOARD.later, ...ordinaryLines(1, at(13))],
    // The first note was judged before the sample was taken, and the second was waiting.
    nextEvidence: [LOG.length - 2, LOG.length],
  };
  writeFileSync(join(sample, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
}
