import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { agentOf } from '../../model/synthetic.js';
import { accessSchema } from '../../src/access/config.js';
import { alertOutcome, detectorsOutcome, misread, undispatched } from '../../src/access/drill/diagnosis.js';
import { describePlan, entriesOf, planDrill } from '../../src/access/drill/plan.js';
import { Engine } from '../../src/engine/engine.js';
import { REFRESH_MS } from '../../src/outputs/delivery-queue.js';
import { PAGE_HOLD_MS } from '../../src/outputs/outbox.js';
import { createOutputs } from '../../src/outputs/outputs.js';
import { drillChecks } from '../../src/runtime/shared/health/drill-checks.js';
import { DOWN, outputThat, REFUSED, SENT, start } from '../outputs/outbox-rig.js';
import { startReceiver } from '../support/receiver.js';
import { client, markedBoard, Scenario, START, settled } from '../support/scenario.js';

const access = accessSchema.parse({ url: 'http://127.0.0.1:1/', drill: '/drill/' });

/** Adds what a drill leaves in the log. `during` runs while its board stands. */
function addDrill(scenario, { page = false, during = (_plan) => {}, root = '' } = {}) {
  const plan = planDrill('dav', access, page);
  const spoor = { address: client(1), agent: agentOf(plan.registration) };
  scenario.entries.push({ kind: 'registration', registration: plan.registration });
  for (const { op, path } of [{ op: 'write', path: plan.start }, ...plan.board]) scenario.act(spoor, op, root + path);
  during(plan);
  for (const path of entriesOf(plan)) scenario.act(spoor, 'delete', root + path);
  return plan;
}

function judged({ entries, settings }, plan?) {
  const actors = new Set();
  const engine = new Engine(settings, undefined, { onAct: ({ actor }) => actors.add(actor.id) });
  for (const entry of entries) engine.take(entry);
  return { ...settled(engine), actors: [...actors], ...engine.drillTrail(plan?.registration.id ?? '') };
}

function drilled(scenario = new Scenario(), options = {}) {
  const plan = addDrill(scenario, options);
  return { plan, ...judged(scenario, plan) };
}

describe("a drill's board", () => {
  it('alerts as that of made-up actors, is marked, closes itself and leaves nothing in the engine', () => {
    const { plan, alerts, incidents, findings, surfaces, actors } = drilled();
    const marks = { test: true, drill: plan.registration.id, title: expect.stringMatching(/^Drill: .*\/drill\//) };
    expect(alerts).toMatchObject([
      { type: 'incident.opened', data: { ...marks, actors: ['drill-actor-1', 'drill-actor-2', 'drill-actor-3'] } },
      { type: 'incident.resolved', data: { ...marks, status: 'resolved' } },
    ]);
    expect(JSON.stringify(alerts)).not.toContain(plan.registration.proof);
    expect([incidents, findings, surfaces, actors]).toEqual([[], [], [], []]);
  });

  it('alerts each time on a governed store, and never as a board that returns', () => {
    const scenario = new Scenario().start(1).govern();
    for (let drill = 0; drill < 3; drill++) addDrill(scenario);
    const { alerts, findings } = judged(scenario);
    expect(alerts.map(({ type }) => type)).toEqual(Array(3).fill(['incident.opened', 'incident.resolved']).flat());
    expect(findings).toEqual([]);
  });

  it('hides no real board in its folder, even one from its address and under its names', () => {
    const scenario = new Scenario();
    const during = (plan) => {
      for (const [index, path] of entriesOf(plan).slice(1).entries()) scenario.act(1 + (index % 2), 'write', path);
    };
    addDrill(scenario, { during });
    const { alerted, alerts } = judged(scenario);
    expect(alerted).toMatchObject([{ status: 'open', actors: [client(1), client(2)] }]);
    expect(alerted[0].places[0].tornDownAt).toBeUndefined();
    expect(alerts.filter(({ data }) => !data.drill).map(({ type }) => type)).not.toContain('incident.resolved');
    expect(alerts.find(({ data }) => data.drill).data.actors).not.toContain(client(2));
  });

  it('alerts beside a real board that stands in its folder, and does not change that', () => {
    const board = () => markedBoard(new Scenario(), '/drill/');
    const { incidents, verdict } = drilled(board());
    expect([incidents, verdict.alerted]).toEqual([board().run().incidents, true]);
  });

  it('alerts once if the engine is restored after each entry', () => {
    const scenario = new Scenario();
    addDrill(scenario);
    let engine = new Engine(scenario.settings, []);
    const alerts = scenario.entries.flatMap((entry) => {
      engine = new Engine(scenario.settings, JSON.parse(JSON.stringify([...engine.rows()])));
      engine.take(entry);
      return engine.takeAlerts();
    });
    expect(JSON.stringify(alerts)).toBe(JSON.stringify(judged(scenario).alerts));
  });

  it('is found by the relay detector only where runs are known, as a real one would be', () => {
    const detectors = { marker: { mode: 'off' } };
    const withFleet = drilled(new Scenario({ detectors, fleet: { addresses: ['10.0.0.0/8'] } }));
    expect(withFleet.alerts[0].data.detectors).toEqual(['relay']);
    expect(drilled(new Scenario({ detectors })).alerts).toEqual([]);
  });
});

describe('a drill that does not alert', () => {
  const silenced = new Scenario();
  const silence = { action: 'silence', silence: 'sil_1', match: { store: 'dav' }, until: START + 1e6, note: 'tests' };
  silenced.entries.push({ kind: 'triage', id: 't1', time: START, author: 'ops', ...silence });

  it.each([
    ['a sanction in the config', new Scenario({ stores: { dav: { sanctions: [{ prefix: '/' }] } } }), /sanction/],
    ['a filed sanction', new Scenario().control({ type: 'sanction', store: 'dav', prefix: '/drill/' }), /sanction/],
    ['a store in shadow', new Scenario({ stores: { dav: { mode: 'shadow' } } }), /shadow.*mode: on/],
    ['a store that is off', new Scenario({ stores: { dav: { mode: 'off' } } }), /Off on this store.*mode: on/],
  ])('blames the detectors for %s', (_name, scenario, words) => {
    const { plan, verdict, alerts } = drilled(scenario);
    const { passed, detail, fix } = detectorsOutcome(verdict, plan);
    expect([passed, alerts, `${detail} ${fix}`]).toEqual([false, [], expect.stringMatching(words)]);
  });

  it.each([
    ['a silence', silenced, /sil_1/],
    ['a raised alertAt', new Scenario({ alertAt: 'critical' }), /alertAt is critical/],
  ])('blames the alert for %s', (_name, scenario, words) => {
    const { plan, verdict, alerts } = drilled(scenario);
    expect([detectorsOutcome(verdict, plan).passed, alerts]).toEqual([true, []]);
    expect(alertOutcome(verdict)).toMatchObject({ passed: false, detail: expect.stringMatching(words) });
  });

  it('names both paths if the log has others, and treats those events as real', () => {
    const { plan, sighting, verdict, actors } = drilled(new Scenario(), { root: '/dav' });
    expect(misread(sighting, plan).detail).toBe(`The drill wrote ${plan.start}, and the log has /dav${plan.start}.`);
    expect([verdict, actors]).toEqual([undefined, [client(1)]]);
  });
});

describe("a drill's alert", () => {
  const pager = () => ({ ...outputThat(), keepsState: true, probe: vi.fn(async () => SENT), refresh: vi.fn() });

  async function deliver(outputs, page = false) {
    const { plan, alerts } = drilled(new Scenario(), { page });
    vi.useFakeTimers({ now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    const { post, outbox, pending } = await start(outputs);
    await post(alerts);
    const deliveries = () => outbox.drillDeliveries(plan.registration.id);
    return { pending, deliveries, states: () => deliveries().map(({ state }) => state) };
  }

  it('only checks an output that pages, never repeats itself there, and tells how far it got at each', async () => {
    const outputs = {
      pager: pager(),
      hook: outputThat(),
      down: outputThat(() => DOWN),
      refusing: outputThat((id) => (id.endsWith('opened') ? REFUSED : SENT)),
      elsewhere: { ...outputThat(), route: { drills: false } },
    };
    const { states } = await deliver(outputs);
    await vi.advanceTimersByTimeAsync(3 * REFRESH_MS);
    expect(states()).toEqual(['checked', 'closed', 'queued', 'failed', 'unrouted']);
    const { attempts, probe, refresh } = outputs.pager;
    expect([attempts, probe.mock.calls.length, refresh.mock.calls]).toEqual([[], 1, []]);
  });

  it('pages if asked, and ends a minute later', async () => {
    const outputs = { pager: { ...pager(), refresh: undefined } };
    const { states, pending } = await deliver(outputs, true);
    expect([states(), pending().length]).toEqual([['opened'], 1]);
    await vi.advanceTimersByTimeAsync(PAGE_HOLD_MS);
    expect([states(), outputs.pager.attempts.map(([, at]) => at)]).toEqual([['closed'], [0, PAGE_HOLD_MS]]);
  });

  it('fails where there is no output', async () => {
    expect(undispatched((await deliver({})).deliveries()).detail).toMatch(/no output/);
  });

  it('mentions nobody in Slack unless asked', async () => {
    const receiver = await startReceiver();
    const slack = createOutputs([{ slack: receiver.url, mention: ['here'] }]).get('slack');
    for (const page of [false, true])
      await slack.send(drilled(new Scenario(), { page }).alerts[0], new AbortController().signal);
    expect(receiver.requests.map(({ raw }) => raw.includes('!here'))).toEqual([false, true]);
    expect(receiver.requests[0].body.text).toMatch(/^TEST, \w+: Drill: /);
  });
});

describe("a drill's config", () => {
  it.each([
    [{ url: 'http://127.0.0.1:1/', protocol: 'oci', drill: '/drill/' }, 'needs WebDAV or S3'],
    [{ url: 'http://127.0.0.1:1/', protocol: 's3', drill: '/' }, 'expected the bucket first, as in /BUCKET/drill/'],
    [{ url: 'https://lab.s3.amazonaws.com/', drill: '/drill/' }, 'expected the bucket first, as in /lab/drill/'],
  ])('refuses %o', (config, message) => {
    expect(accessSchema.safeParse(config).error.issues).toMatchObject([{ path: ['drill'], message }]);
  });

  it('gives a plan that deletes exactly what it writes', () => {
    const urls = (requests, method) => requests.flatMap((each) => each.split(`${method} `)[1] ?? []);
    const requests = describePlan(planDrill('dav', access, false));
    expect(urls(requests, 'PUT')).toHaveLength(5);
    expect(urls(requests, 'DELETE')).toEqual(urls(requests, 'PUT'));
  });

  it("keeps a failure open while it allows drills, and for a day if only the command's config does", () => {
    const last = { stages: [{ name: 'log', passed: false, detail: 'Nothing came.' }] };
    const rows = [{ id: 'dav', last, lastAt: new Date(START).toISOString() }];
    const isBad = (store, hours) => drillChecks(rows, { stores: { dav: store } }, START + hours * 3_600_000)[0]?.isBad;
    expect([isBad({ access }, 100), isBad({}, 23), isBad({}, 25)]).toEqual([true, true, undefined]);
  });
});
