import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { pino } from 'pino';
import { LineParser } from '../collectors/parsing/line-parser.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, toIso } from '../model/time.js';
import { counted } from '../model/wording.js';
import { parseListing } from '../src/archive/formats/file-names.js';
import { ENGINE_JOURNAL } from '../src/archive/formats/journal-names.js';
import { Archive, openBlobStore } from '../src/archive/write/archive.js';
import { EMBEDDED_INTERVAL_LIMITS } from '../src/archive/write/journal-writer.js';
import { loadConfig, settingsOf } from '../src/config/config.js';
import { Engine } from '../src/engine/engine.js';
import { Random } from '../src/simulator/random.js';
import { jsonLines, startSpoor } from './speed/processes.js';
import { clientOf, nginxLine, START, Traffic } from './speed/traffic.js';

const SPAN_MS = 7 * DAY_MS;
const LINES_PER_COMMIT = 2000;
/** So that the ledger fills to its budget, and the snapshots are as large as they get. */
const NEW_PATH_EVERY = 10;
const NOTES = 24;
/** Where the windows begin, as shares of the span. Each has a board. */
const WINDOWS = [0.31, 0.52, 0.73, 0.86, 0.98];
const TARGET_SECONDS = 5;

interface Timing {
  from: string;
  events: number;
  seconds: number;
  cpuSeconds: number;
}

const startOf = (share: number): number => START + Math.round((share * SPAN_MS) / MINUTE_MS) * MINUTE_MS;

function* linesOf(count: number): Generator<string> {
  const [traffic, random] = [new Traffic(), new Random('replay')];
  const notes = WINDOWS.flatMap((share, board) =>
    Array.from({ length: NOTES }, (_, note) => ({
      due: startOf(share) + (10 + note) * MINUTE_MS,
      client: clientOf(1000 + 10 * board + (note % 6)),
      request: `MKCOL /share-${board}/zz${note % 2 ? 'ANSWER' : 'HELP'}_task${note >> 1}_about_the_colour_list/`,
    })),
  );
  for (let index = 0; index < count; index++) {
    const time = START + (SPAN_MS * index) / count;
    const note = notes[0] && notes[0].due <= time ? notes.shift() : undefined;
    if (note) yield nginxLine(time, note.client, note.request, 201);
    else if (index % NEW_PATH_EVERY > 0) yield traffic.lineAt(time);
    else yield nginxLine(time, clientOf(random.int(0, 499)), `PUT /cache/cas/${random.hex(2)}/${random.hex(64)}`, 201);
  }
}

function ownCpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Archives the lines as a daemon would, but without its database. In a burst, the archive's clock stands still. */
async function build(file: string, count: number, isBurst: boolean): Promise<{ raised: string[][]; summary: string }> {
  const config = loadConfig(file);
  let now = START;
  const archive = new Archive(openBlobStore(config), pino(process.stderr), {
    now: () => now,
    limits: EMBEDDED_INTERVAL_LIMITS,
  });
  const engine = new Engine(settingsOf(config), []);
  const journal = await archive.writer(ENGINE_JOURNAL, engine, 0);
  const reader = new LineParser({ source: 'dav.log', store: 'dav' });
  let [line, archiving] = [0, 0];
  for (const text of linesOf(count)) {
    const logged = text.slice(0, -1);
    const [item] = reader.parse(logged, ++line);
    if (item?.kind !== 'entry') throw new Error(`could not read ${logged}`);
    const entry = { ...item.entry, origin: { stream: 'dav', offset: line } };
    engine.take(entry);
    journal.add(entry);
    if (line % LINES_PER_COMMIT > 0 && line < count) continue;
    if (!isBurst) now = START + Math.round((SPAN_MS * line) / count);
    const began = ownCpuSeconds();
    await journal.flush();
    await journal.committed([], false);
    if (journal.isSnapshotDue) await journal.snapshot(engine.takeLazyChanges());
    archiving += ownCpuSeconds() - began;
    if (line % 1e6 === 0) console.error(`archived ${counted(line, 'event')}`);
  }
  await journal.close();
  const { segments, snapshots } = parseListing(await openBlobStore(config).list(ENGINE_JOURNAL));
  const each = (files: { bytes: number }[]): string =>
    (files.reduce((sum, { bytes }) => sum + bytes, 0) / count).toFixed(0);
  const summary =
    `${counted(count, 'simulated event')} over ${SPAN_MS / DAY_MS} days, with ${counted(engine.size, 'row')} of state. Archiving took ` +
    `${((archiving / count) * 1e6).toFixed(1)} µs of CPU, ${each(segments)} bytes of blocks and ${each(snapshots)} of snapshots an event.`;
  return { raised: engine.findings().map(({ id, raisedAt }) => [id, raisedAt]), summary };
}

/** Times the whole command, start-up included, and throws unless it raises what was raised live. */
async function replay(file: string, from: number, raised: string[][]): Promise<Timing> {
  const [start, end] = [toIso(from), toIso(from + HOUR_MS)];
  const args = ['replay', '--config', file, '--json', '--from', start, '--to', end];
  const began = performance.now();
  const { output, cpuSeconds } = await startSpoor(args).ended;
  const seconds = Math.round(performance.now() - began) / SECOND_MS;
  const records = jsonLines(output);
  const inWindow = ([, at = '']: string[]): boolean => at >= start && at <= end;
  const live = raised.filter(inWindow);
  const replayed = records.flatMap(({ type, id, raisedAt }) => (type === 'finding' ? [[id, raisedAt]] : []));
  if (live.length === 0 || !isDeepStrictEqual(replayed.filter(inWindow), live))
    throw new Error(`the replay from ${start} differs`);
  return { from: start, events: records.at(-1).events, seconds, cpuSeconds };
}

const { values } = parseArgs({
  options: {
    events: { type: 'string', default: '10000000' },
    keep: { type: 'string' },
    burst: { type: 'boolean', default: false },
  },
});
const folder = values.keep ?? mkdtempSync(join(tmpdir(), 'spoor-bench-'));
const [file, built] = [join(folder, 'spoor.yaml'), join(folder, 'built.json')];
try {
  if (!existsSync(built)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, 'dataDir: ./data\n');
    writeFileSync(built, JSON.stringify(await build(file, Number(values.events), values.burst)));
  }
  const { raised, summary } = JSON.parse(readFileSync(built, 'utf8'));
  const results: Timing[] = [];
  for (const share of WINDOWS) results.push(await replay(file, startOf(share), raised));
  console.log(summary);
  console.table(results);
  if (results.some(({ seconds }) => seconds >= TARGET_SECONDS)) process.exitCode = 1;
} finally {
  if (values.keep === undefined) rmSync(folder, { recursive: true, force: true });
}
