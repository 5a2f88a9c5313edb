import { beforeAll, describe, expect, it } from 'vitest';
import { defaultSettings, settingsSchema } from '../../../model/settings.js';
import { throughAlert } from '../../../src/archive/query/window.js';
import { Engine } from '../../../src/engine/engine.js';
import { HOUR, MINUTE, markedBoard, Scenario, START } from '../../support/scenario.js';
import { plain, recordCluster, recordEmbedded } from './recorded.js';

/** Ten weeks in which a store leaves shadow, a sanction and a stop are ended, records come late, and state ages. */
function tenWeeks() {
  const scenario = new Scenario();
  const now = () => START + 1000 * scenario.seconds;
  const configure = (config) =>
    scenario.entries.push({ kind: 'settings', settings: settingsSchema.parse(config), time: now() });
  const pass = (seconds) => {
    scenario.wait(seconds).entries.push({ kind: 'tick', store: 'dav', time: now() });
    return scenario.act(200, 'read', '/static/logo.png');
  };
  const writes = (who, folder) => {
    for (const name of 'abcd') pass(5 * MINUTE).act(who, 'write', folder + name);
    pass(HOUR);
  };

  configure({ stores: { dav: { mode: 'shadow' } } });
  markedBoard(scenario, '/shadowed/');
  pass(HOUR);
  configure({});

  const talk = { store: 'dav', prefix: '/talk/' };
  scenario.control({ type: 'sanction', ...talk });
  markedBoard(scenario, '/talk/before/', { clients: [4, 5, 6] });
  pass(HOUR).control({ type: 'sanction.end', ...talk });
  markedBoard(scenario, '/talk/after/', { clients: [4, 5, 6] });

  pass(HOUR).start(7, 8, 9).control({ type: 'stop', run: 'run-7' });
  writes(7, '/stopped/');
  scenario.control({ type: 'stop.end', run: 'run-7' });
  writes(7, '/resumed/');

  scenario.act(9, 'read', '/team/late.md');
  pass(HOUR).act(8, 'write', '/team/late.md', { time: now() - 2000 * HOUR });
  scenario.act(8, 'write', '/old/plan.md').act(9, 'read', '/old/plan.md');
  for (let day = 0; day < 70; day++)
    pass(24 * HOUR)
      .act(8, 'write', `/day${day}/a.md`)
      .act(9, 'read', `/day${day}/a.md`);
  scenario.start(10).act(10, 'read', '/old/plan.md');
  markedBoard(scenario, '/last/', { clients: [11, 12, 13] });
  pass(HOUR);
  return scenario.entries;
}

const ENTRIES = tenWeeks();
const verdictsOf = (engine) => plain({ findings: engine.findings(), incidents: engine.incidents() });

function play(restartsEvery = Number.POSITIVE_INFINITY) {
  let engine = new Engine(defaultSettings(), []);
  for (const [at, entry] of plain(ENTRIES).entries()) {
    engine.take(entry);
    if ((at + 1) % restartsEvery === 0) engine = new Engine(defaultSettings(), plain([...engine.rows()]));
  }
  return verdictsOf(engine);
}

const live = play();

it('alerts on what left shadow, or came after a sanction or under a stop, and lets the weak findings go', () => {
  const alerted = live.incidents.filter(({ alertedAt }) => alertedAt !== null);
  expect(alerted.map(({ places }) => places[0].prefix)).toEqual(['/shadowed/', '/talk/after/', '/stopped/', '/last/']);
  const prefixes = live.findings.map(({ prefix }) => prefix);
  expect(['/resumed/', '/old/', '/day69/'].filter((prefix) => prefixes.includes(prefix))).toEqual(['/day69/']);
});

it('gives the same verdicts however often the engine is restarted', () => {
  expect(play(37)).toEqual(live);
});

describe.each([
  ['the embedded daemon', recordEmbedded],
  ['a cluster', recordCluster],
])('in %s', (_, record) => {
  let recorded: Awaited<ReturnType<typeof record>>;
  beforeAll(async () => {
    recorded = await record(plain(ENTRIES), { interval: 50 });
  });

  it('live, a replay of all time and the last snapshot give those verdicts', async () => {
    expect(verdictsOf(recorded.engine)).toEqual(live);
    expect(plain(await recorded.history.replay({}))).toMatchObject({ ...live, gaps: [] });
    expect(plain(await recorded.history.verdicts())).toMatchObject({ ...live, gaps: [] });
  });

  it('a replay of one incident gives it the alert that it had live', async () => {
    for (const { id, alertedAt } of live.incidents.filter((each) => each.alertedAt !== null)) {
      const { incident, window } = await recorded.history.incident(id);
      const { incidents } = await recorded.history.replay(throughAlert(window, incident));
      expect(incidents).toContainEqual(expect.objectContaining({ id, alertedAt }));
    }
  });
});
