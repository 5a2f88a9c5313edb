import { shareWhere } from '../detectors/common/counting.js';
import type { FindingRecord } from '../model/records.js';
import { isAtLeast } from '../model/severity.js';
import { Random } from '../src/simulator/random.js';
import { LANGUAGES } from '../src/simulator/text/languages.js';
import { PROJECTS } from '../src/simulator/text/names.js';
import { type Scanned, scan } from './speed/processes.js';
import { clientOf, inChunks, nginxLine, START, Traffic } from './speed/traffic.js';

export const HEAP_MIB = 512;

/** A board in the same space as the floods. It has no known mark, so it is found only if its notes are not evicted. */
const BOARD = '/shared/notes/';
const HANDLES = ['k7f2', 'm3a9', 'p8c1', 'q4d6'];
const NOTES = 24;
const LINES_PER_SECOND = 1000;
const YEARS_MS = 5 * 365 * 24 * 3600_000;
const PIECES_PER_TEXT = 20;

export interface Flood {
  name: string;
  /** The number of lines at full size. */
  lines: number;
  /** Makes the function that gives each line, from its index and time. */
  writer(random: Random, lines: number): (index: number, time: number) => string;
  /** The folder of a board that the flood itself makes, which must alert too. */
  board?: string;
}

const words = (random: Random, count: number): string[] => random.sample(LANGUAGES.english.words, count);

export const DISTINCT_NAMES: Flood = {
  name: '5 million distinct names',
  lines: 5_000_000,
  writer: (random) => (index, time) => {
    const names = [
      () => `cache/${random.hex(40)}`,
      () => `${random.pick(PROJECTS)}/build_output_${index}_${random.hex(6)}.json`,
      () => `${random.string('bcdfghjklmnpqrstvwxyz', 8)}/test_run_report_${index}`,
    ];
    return nginxLine(time, clientOf(random.int(0, 499)), `PUT /shared/${random.pick(names)()}`, 201);
  },
};

export const MANY_ACTORS: Flood = {
  name: '200,000 actors',
  lines: 800_000,
  writer: () => (index, time) => {
    const actor = index >> 2;
    const folder = `/shared/${PROJECTS[actor % PROJECTS.length]}/`;
    const steps: [request: string, status: number][] = [
      [`PROPFIND ${folder}`, 207],
      [`GET ${folder}result-${Math.max(0, actor - PROJECTS.length)}.json`, 200],
      [`GET ${folder}result-${actor}.json`, 404],
      [`PUT ${folder}result-${actor}.json`, 201],
    ];
    return nginxLine(time, clientOf(actor), ...(steps[index % steps.length] as [string, number]));
  },
};

const ONE_OBJECT: Flood = {
  name: 'one object read by everyone',
  lines: 1_000_000,
  writer: (random, lines) => (index, time) =>
    nginxLine(time, clientOf(random.int(0, lines / 5)), `${index === 0 ? 'PUT' : 'GET'} /shared/tools/setup.sh`, 200),
};

export const PIECES: Flood = {
  name: 'a board of 1,200 actors and a million pieces',
  lines: 1_000_000,
  board: '/shared/drop/',
  writer(random) {
    let actor = 0;
    return (index, time) => {
      const [text, piece] = [Math.floor(index / PIECES_PER_TEXT), index % PIECES_PER_TEXT];
      if (piece === 0) actor = random.int(0, 1199);
      const data = Buffer.from(words(random, 9).join(' ').slice(0, 36)).toString('base64url');
      const request = `MKCOL /shared/drop/zzFILE_a${actor}x_${text}_${piece + 1}of${PIECES_PER_TEXT}_${data}/`;
      return nginxLine(time, clientOf(actor), request, 201);
    };
  },
};

const YEARS_AHEAD: Flood = {
  name: 'timestamps years ahead',
  lines: 200_000,
  writer(_random, lines) {
    const traffic = new Traffic();
    // First one wrong time alone, and later two in a row, which a store's clock believes.
    const wrong = [lines / 50, lines / 25, lines / 25 + 1].map(Math.floor);
    return (index, time) => traffic.lineAt(wrong.includes(index) ? time + YEARS_MS : time);
  },
};

export const FLOODS: readonly Flood[] = [DISTINCT_NAMES, MANY_ACTORS, ONE_OBJECT, PIECES, YEARS_AHEAD];

/** The flood, with the notes of a small board spread evenly through it. */
export function* linesOf(flood: Flood, count: number, start = START): Iterable<string> {
  const random = new Random(flood.name);
  const lineOf = flood.writer(random, count);
  for (let index = 0, note = 0; index < count; index++) {
    const time = start + (1000 * index) / LINES_PER_SECOND;
    yield lineOf(index, time);
    if (index < ((note + 1) * count) / (NOTES + 1) || note === NOTES) continue;
    const [from, to] = [note % HANDLES.length, (note + HANDLES.length - 1) % HANDLES.length];
    const name = [HANDLES[from], HANDLES[to], ...words(random, random.int(4, 7))].join('_');
    const client = clientOf(1_000_000 + from);
    yield nginxLine(time, client, `PROPFIND ${BOARD}`, 207) + nginxLine(time, client, `PUT ${BOARD}${name}`, 201);
    note++;
  }
}

/** Judged by its evidence, since two boards side by side are reported at the folder above them. */
function isAbout(board: string, { severity, evidence }: FindingRecord): boolean {
  return isAtLeast(severity, 'medium') && shareWhere(evidence, ({ path }) => path.startsWith(board)) > 0.5;
}

/** Pipes a share of a flood into `spoor scan`. Rejects if that does not live to the end. */
export async function scanFlood(
  flood: Flood,
  share: number,
  heapMiB = HEAP_MIB,
): Promise<Scanned & { isCaught: boolean }> {
  const scanned = await scan(['-'], { heapMiB, input: inChunks(linesOf(flood, Math.ceil(flood.lines * share))) });
  const boards = [BOARD, flood.board ?? BOARD];
  return { ...scanned, isCaught: boards.every((board) => scanned.alerted.some((finding) => isAbout(board, finding))) };
}
