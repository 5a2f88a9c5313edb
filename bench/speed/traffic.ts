import { appendFileSync, writeFileSync } from 'node:fs';
import { commonLogTime } from '../../src/simulator/logs/layout.js';
import { makeArray, Random } from '../../src/simulator/random.js';
import { LANGUAGES } from '../../src/simulator/text/languages.js';
import { CREATURES, PROJECTS, TOOL_AGENTS, wordsOf } from '../../src/simulator/text/names.js';

export const START = Date.UTC(2026, 2, 4, 10);

/** Every client of the traffic is in it, so each read of another's file is a pick-up between runs. */
export const FLEET = '10.0.0.0/16';

const CLIENTS = 500;
const PATHS = 50_000;
const LINES_PER_SECOND = 100;
const CHUNK_CHARS = 1 << 20;
const OUTPUTS = wordsOf(
  'metrics.json stdout.log stderr.log config.yaml model.ckpt results.parquet trace.bin junit.xml',
);

export interface Client {
  address: string;
  user: string;
  agent: string;
}

export function clientOf(index: number): Client {
  const address = `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;
  return { address, user: `ci-${index % 50}`, agent: TOOL_AGENTS[index % TOOL_AGENTS.length] ?? '-' };
}

let lastStamp = { second: Number.NaN, text: '' };

/** A line of nginx's combined log, with its newline. */
export function nginxLine(time: number, client: Client, request: string, status: number, bytes = 0): string {
  const second = Math.floor(time / 1000);
  if (second !== lastStamp.second) lastStamp = { second, text: commonLogTime(time) };
  const { address, user, agent } = client;
  return `${address} - ${user} [${lastStamp.text}] "${request} HTTP/1.1" ${status} ${bytes} "-" "${agent}"\n`;
}

/** Four in ten are packages, three are keys of a build cache, two are outputs of jobs, and one has a wordy title. */
function usualPath(index: number, random: Random): string {
  const project = random.pick(PROJECTS);
  const kind = index % 10;
  if (kind < 4) {
    const name = `${project}-${random.pick(CREATURES)}`;
    return `/packages/${name}/-/${name}-${random.int(0, 9)}.${random.int(0, 30)}.${index}.tgz`;
  }
  if (kind < 7) return `/cache/cas/${random.hex(2)}/${random.hex(64)}`;
  if (kind < 9) return `/runs/${project}/job-${index}/${random.pick(OUTPUTS)}`;
  const title = random.sample(LANGUAGES.english.words, random.int(2, 5)).join('-');
  return `/docs/${project}/${title}-v${index}.${random.pick(['pdf', 'docx', 'csv', 'html'])}`;
}

/** Every name could be a note: half are made by a program, and half are titles in free words. */
function wordyPath(index: number, random: Random): string {
  const project = random.pick(PROJECTS);
  if (index % 2 === 0) return `/runs/${project}/build_output_${index}_${random.hex(6)}.json`;
  return `/wiki/${project}/${random.sample(LANGUAGES.english.words, random.int(4, 7)).join('_')}.md`;
}

const PATH_MAKERS = { usual: usualPath, wordy: wordyPath };
export type NameMix = keyof typeof PATH_MAKERS;

/**
 * Simulated traffic with no board in it: 500 clients, each as likely to want any of 50,000 paths. A fifth of the
 * requests are writes, and of the rest a few are listings, checks and misses.
 */
export class Traffic {
  private readonly random = new Random('traffic');
  private readonly clients = makeArray(CLIENTS, clientOf);
  private readonly paths: string[];

  constructor(names: NameMix = 'usual') {
    this.paths = makeArray(PATHS, (index) => PATH_MAKERS[names](index, this.random));
  }

  lineAt(time: number): string {
    const { random } = this;
    const [client, path, draw] = [random.pick(this.clients), random.pick(this.paths), random.fraction()];
    if (draw < 0.2) return nginxLine(time, client, `PUT ${path}`, 201);
    if (draw < 0.22) return nginxLine(time, client, `PROPFIND ${path.slice(0, path.lastIndexOf('/') + 1)}`, 207, 2048);
    if (draw < 0.25) return nginxLine(time, client, `GET ${path}`, 404, 153);
    if (draw < 0.3) return nginxLine(time, client, `HEAD ${path}`, 200);
    return nginxLine(time, client, `GET ${path}`, 200, random.int(200, 900_000));
  }

  *lines(count: number): Iterable<string> {
    for (let index = 0; index < count; index++) yield this.lineAt(START + (1000 * index) / LINES_PER_SECOND);
  }
}

export function* inChunks(lines: Iterable<string>): Iterable<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_CHARS) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Writes lines, which have their newlines, to a new file. */
export function writeLines(file: string, lines: Iterable<string>): void {
  writeFileSync(file, '');
  for (const chunk of inChunks(lines)) appendFileSync(file, chunk);
}
