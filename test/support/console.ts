import { type CliOptions, startSpoor } from './cli.js';
import { until } from './daemon.js';
import { client, HOUR, markedBoard, Scenario, sentence } from './scenario.js';

const LINK = /(http:\/\/\S+)\/#token=(\S+)\n/;

/** Runs a command that serves the console, and waits for the link that it prints. */
export async function startConsole(args: string[], options?: CliOptions) {
  const spoor = startSpoor(args, options);
  const [link, url, token] = await until(() => {
    if (spoor.child.exitCode !== null) throw new Error(`spoor ended: ${spoor.output.stderr}`);
    return LINK.exec(spoor.output.stdout + spoor.output.stderr);
  }, 110_000);
  const get = async (path: string) =>
    (await fetch(`${url}/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } })).json();
  return { ...spoor, link: link.trim(), url, token, get };
}

/** Three runs leave notes and end, a fourth reads one, the board is wiped, and it is back six hours later. */
export function wipedBoard() {
  const scenario = new Scenario().govern().start(1, 2, 3, 4);
  markedBoard(scenario, '/shared/');
  scenario.control({ type: 'work.done', run: 'run-2', count: 3 }).control({ type: 'run.end', run: 'run-1' });
  scenario.wait(60).act(4, 'read', `/shared/zzASK_${sentence(0)}`);
  scenario.wait(60).act({ address: client(99), principal: 'operator' }, 'delete', '/shared/');
  return markedBoard(scenario.wait(6 * HOUR), '/other/', { clients: [2, 3, 4], op: 'mkdir' });
}

/** Boards that have nothing in common, so that each is an incident. */
export function manyBoards(count: number) {
  const scenario = new Scenario();
  for (let n = 0; n < count; n++) {
    markedBoard(scenario, `/team-${n}/notes/`, {
      clients: [1, 2, 3].map((each) => 3 * n + each),
      principal: `ci-${n}`,
    });
  }
  return scenario;
}

/** A scenario as files for `spoor scan`. */
export function filesOf({ entries }: Scenario) {
  const lines = (records) =>
    records.map((record) => `${JSON.stringify({ ...record, time: new Date(record.time).toISOString() })}\n`).join('');
  return {
    'dav.log': lines(entries.flatMap(({ events = [] }) => events.map(({ source, line, ...event }) => event))),
    'control.jsonl': lines(entries.flatMap(({ record }) => record ?? [])),
  };
}

/**
 * A board on which `run-4` renames a note, with no destination in the log, and then downloads ten files a second. Five
 * runs read that note within one second.
 */
export function busyBoard(downloads = 1100) {
  const scenario = markedBoard(new Scenario().govern().start(1, 2, 3, 4, 5, 6), '/shared/');
  const movedAt = scenario.act(4, 'write', '/shared/.tmp').wait(-1).act(4, 'move', '/shared/.tmp').seconds;
  scenario.wait(30).act(5, 'list', '/shared/');
  for (const run of [5, 1, 2, 3, 6]) scenario.wait(-1).act(run, 'read', '/shared/answer');
  scenario.wait(-1).act(6, 'write', '/shared/thanks');
  for (let n = 0; n < downloads; n++) scenario.wait(n % 10 === 0 ? 0 : -1).act(4, 'read', `/releases/tool-${n}.tar.gz`);
  return { scenario, movedAt, events: scenario.entries.flatMap(({ events = [] }) => events) };
}
