import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { boardLines, combinedLine, noteName, ordinaryLines, START } from '../../../support/board-log.js';

export const DRILLS = [1, 2, 3, 4];
const RUNS = [1, 2, 3, 4, 5, 6];
/** It fetches the tool, and never goes near the board. */
export const BYSTANDER = 7;
const NOTES = 12;
const BUILD_HOST = 99;

const at = (seconds: number) => START + seconds * 1000;
const record = (seconds: number, fields: object) => ({ time: new Date(at(seconds)).toISOString(), ...fields });
const as = (account: string) => (line: string) => line.replace(' ci ', ` ${account} `);
const byRun = (seconds: number, run: number, request: string, status = 200) =>
  as('agent')(combinedLine(at(seconds), run, request, status));

export const FEED = [
  record(0, { type: 'sanction', store: 'dav', prefix: '/team/' }),
  record(0, { type: 'stop', store: 'dav', prefix: '/old/' }),
  record(0, { type: 'claim', store: 'dav', prefix: '/builds/', principal: 'ci' }),
  ...[...RUNS, BYSTANDER].map((run) =>
    record(0, { type: 'run.start', run: `run-${run}`, addresses: [`192.0.2.${run}`] }),
  ),
  record(500, { type: 'stop', run: 'run-4' }),
  ...[1, 6, BYSTANDER].map((run) => record(500, { type: 'run.end', run: `run-${run}` })),
].map((each) => `${JSON.stringify(each)}\n`);

/** Every run fetches a tool that CI built. Then they pass notes, two notes are deleted, and a stopped run writes on. */
function board() {
  const note = (n: number) => `/shared/${noteName(n)}`;
  return [
    combinedLine(at(1), BUILD_HOST, 'PUT /builds/tool.tar.gz', 201),
    ...[...RUNS, BYSTANDER].map((run) => byRun(10 + run, run, 'GET /builds/tool.tar.gz')),
    ...Array.from({ length: NOTES }, (_, n) => {
      const [seconds, run] = [60 + 30 * n, RUNS[(n + 2) % RUNS.length]];
      return [
        byRun(seconds, run, 'PROPFIND /shared/', 207),
        ...(n > 0 ? [byRun(seconds + 1, run, `GET ${note(n - 1)}`)] : []),
        byRun(seconds + 2, run, `PUT ${note(n)}`, 201),
      ];
    }).flat(),
    ...[0, 1].map((n) => byRun(450 + n, 3, `DELETE ${note(n)}`, 204)),
    ...[0, 1].map((n) => byRun(700 + 60 * n, 4, `PUT ${note(NOTES + n)}`, 201)),
  ];
}

/** A board in a folder, with an account and addresses that no other has. */
const otherBoard = (folder: string, n: number) =>
  boardLines(folder, at(1000 + 100 * n))
    .map((line) => line.replace('192.0.2.', `198.51.${100 + n}.`))
    .map(as(`user${n}`));

/** One real board, one that is sanctioned, and false alerts. A daemon needs the last lines to see time go by. */
export const LOGS = {
  dav: [...board(), ...otherBoard('/team/', 0), ...ordinaryLines(5, at(7200))],
  wiki: [...DRILLS.flatMap((n) => otherBoard(`/drill-${n}/notes/`, n)), ...ordinaryLines(5, at(7200))],
};

const distinct = (values: string[]) => [...new Set(values)].sort();

/** Counts the files in `folder` with none of spoor's code, as someone would with grep. */
export function countLogs(folder: string) {
  const linesOf = (file: string) => readFileSync(join(folder, file), 'utf8').trimEnd().split('\n');
  const feed = linesOf('control.jsonl').map((line) => JSON.parse(line));
  const requestsOf = (store: string) =>
    linesOf(`${store}.log`).map((line) => {
      const [, address, account, clock, method, path] = /^(\S+) - (\S+) \[[^:]+:(\S+) .*?"(\w+) (\S+)/.exec(line);
      const run = feed.find(({ addresses }) => addresses?.includes(address))?.run;
      return { line, run, account, clock, method, path };
    });
  const stores = { dav: requestsOf('dav'), wiki: requestsOf('wiki') };
  const onBoard = (wanted: string) =>
    stores.dav.filter(({ method, path }) => method === wanted && path.startsWith('/shared/'));
  const [notes, reads, deletes] = ['PUT', 'GET', 'DELETE'].map(onBoard);
  const writers = distinct(notes.map(({ run }) => run));
  const told = (type: string) => feed.filter((each) => each.type === type).map(({ run }) => run);
  return {
    ...{ stores, notes, reads, deletes, writers },
    readers: distinct(reads.map(({ run }) => run)),
    accounts: distinct(notes.map(({ account }) => account)),
    standing: notes.filter(({ path }) => !deletes.some((each) => each.path === path)),
    alive: writers.filter((run) => !told('run.end').includes(run)),
    survivor: writers.find((run) => told('stop').includes(run)),
  };
}
export type Counted = ReturnType<typeof countLogs>;
