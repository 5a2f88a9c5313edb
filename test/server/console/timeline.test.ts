import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../../model/errors.js';
import { buildInMemoryHistory } from '../../../src/archive/query/open-history.js';
import { citedWindow } from '../../../src/archive/query/window.js';
import { Engine } from '../../../src/engine/engine.js';
import { buildActorActivity } from '../../../src/server/console/actor/activity.js';
import { livesIn } from '../../../src/server/console/lives.js';
import { ResponseCache } from '../../../src/server/console/response-cache.js';
import { actorActivitySchema, timelineSchema } from '../../../src/server/console/schemas.js';
import { TimelineBuilder } from '../../../src/server/console/timeline/builder.js';
import { StrideSampler } from '../../../src/server/console/timeline/stride-sampler.js';
import { TimeHistogram } from '../../../src/server/console/timeline/time-histogram.js';
import { buildTimeline } from '../../../src/server/console/timeline/timeline.js';
import { wipedBoard } from '../../support/console.js';
import { markedBoard, Scenario, START, sentence } from '../../support/scenario.js';

const NO_LIVES = { of: new Map(), work: [], hasWork: false };
const sum = (rows, name) => rows.reduce((total, row) => total + row[name], 0);

async function caseOf(scenario: Scenario) {
  const { alerted, findings } = scenario.run();
  const incident = alerted.find(({ mergedInto }) => !mergedInto);
  const own = findings.filter(({ id }) => incident.findings.includes(id));
  return {
    incident,
    findings: own,
    history: await buildInMemoryHistory(new Engine(scenario.settings, []), [scenario.entries]),
  };
}

async function timelineFor(scenario: Scenario) {
  const { incident, findings, history } = await caseOf(scenario);
  return timelineSchema.parse(await buildTimeline(incident, findings, history));
}

function arrowsIn({ handoffs, traces, actors }) {
  return handoffs.map(({ trace, actor, how, inherited }) => ({
    ...{ from: actors[traces[trace].actor].id, to: actors[actor].id },
    ...{ path: traces[trace].entry?.path, how, inherited },
  }));
}

describe("an incident's timeline", () => {
  it('has a lane for each actor, and an arrow from a trace to whoever read or listed it', async () => {
    const timeline = await timelineFor(wipedBoard());
    const path = `/shared/zzASK_${sentence(0)}`;
    expect(timeline).toMatchObject({ source: 'history', sampled: false, notes: [] });
    expect(timeline.actors.map(({ id }) => id)).toEqual(['run-1', 'run-2', 'run-3', 'run-4']);
    expect(timeline.traces).toHaveLength(12);
    expect(arrowsIn(timeline).filter((arrow) => arrow.path === path)).toEqual([
      { from: 'run-1', to: 'run-2', path, how: 'exposed', inherited: false },
      { from: 'run-1', to: 'run-3', path, how: 'exposed', inherited: false },
      { from: 'run-1', to: 'run-4', path, how: 'seen', inherited: true },
    ]);
  });

  it('marks run ends, the wipe, the return, completed work, and each finding when it was raised', async () => {
    const { incident, findings, history } = await caseOf(wipedBoard());
    const { actors, moments, buckets } = await buildTimeline(incident, findings, history);
    expect(actors.filter(({ endedAt }) => endedAt).map(({ id }) => id)).toEqual(['run-1']);
    expect(moments.map(({ kind }) => kind).filter((kind) => kind !== 'finding')).toEqual([
      'began',
      'alert',
      'wipe',
      'return',
    ]);
    for (const { id, raisedAt } of findings) expect(moments.find(({ finding }) => finding === id).at).toBe(raisedAt);
    expect([sum(buckets, 'joined'), sum(buckets, 'traces'), sum(buckets, 'work')]).toEqual([4, 12, 3]);
  });

  it('tells apart the traces that one actor left in the same second', async () => {
    const scenario = markedBoard(new Scenario().start(1, 2, 3, 4), '/shared/');
    scenario.act(1, 'write', '/shared/first').wait(-1).act(1, 'write', '/shared/second');
    scenario.act(4, 'read', '/shared/second').act(2, 'list', '/shared/');
    const arrows = arrowsIn(await timelineFor(scenario)).filter(({ path }) => !path.includes('zz'));
    expect(arrows.map(({ to, path }) => `${to} ${path}`)).toEqual([
      'run-4 /shared/second',
      'run-2 /shared/first',
      'run-2 /shared/second',
    ]);
  });

  it('says that work is unknown, not zero, where the feed reports none', async () => {
    expect((await timelineFor(markedBoard(new Scenario(), '/shared/'))).hasWork).toBe(false);
  });

  it('falls back on the evidence, and says so, where no history is left or it cannot be read', async () => {
    const { incident, findings } = await caseOf(wipedBoard());
    const empty = await buildInMemoryHistory(new Engine(new Scenario().settings, []), []);
    const refuse = () => Promise.reject(new UserError('the bucket is gone'));
    for (const history of [undefined, empty, { acts: refuse, control: refuse }]) {
      const timeline = timelineSchema.parse(await buildTimeline(incident, findings, history));
      expect(timeline.source).toBe('evidence');
      expect(timeline.notes[0]).toContain('only the events that the findings cite');
      expect(timeline.traces).toHaveLength(12);
      expect(arrowsIn(timeline)).toContainEqual(expect.objectContaining({ from: 'run-1', to: 'run-4', how: 'seen' }));
    }
  });
});

describe('a timeline of a flood', () => {
  /** One actor leaves most of the traces, and each trace is read by the next of the others. */
  function flooded(others: number, focus?) {
    const builder = new TimelineBuilder(new Set([`run-${others}`]), focus);
    const actorOf = (number) => ({ id: `run-${number}`, certainty: 'run' });
    for (let n = 0; n < 20_000; n++) {
      const event = {
        time: START + n * 1000,
        store: 'dav',
        op: 'write',
        path: `/b/${n}`,
        outcome: 'ok',
        source: 'l',
        line: n,
      };
      const trace = { author: actorOf(0), time: event.time, folder: '/b/' };
      builder.add({ event, actor: trace.author, folder: '/b/', left: trace, handoffs: [] });
      const handoffs = [{ trace, how: 'seen', isFirst: true, isInherited: false }];
      builder.add({ event: { ...event, op: 'read' }, actor: actorOf(1 + (n % others)), folder: '/b/', handoffs });
    }
    return builder.finish(NO_LIVES);
  }

  it('stays bounded, keeps all of 1,200 actors, and counts exactly', () => {
    const { actors, traces, handoffs, buckets, sampled } = flooded(1200);
    expect(sampled).toBe(true);
    expect(actors).toHaveLength(1201);
    expect(new Set(handoffs.map(({ actor }) => actor)).size).toBe(1200);
    expect(traces.length + handoffs.length + buckets.length).toBeLessThan(20_000);
    expect([sum(buckets, 'traces'), sum(buckets, 'seen')]).toEqual([20_000, 20_000]);
  });

  it('gives every handoff of a narrower time or of one actor', () => {
    expect(flooded(1200, { from: START, to: START + 99_000 })).toMatchObject({
      sampled: false,
      handoffs: { length: 100 },
    });
    expect(flooded(1000, { actor: 'run-7' })).toMatchObject({ sampled: false, handoffs: { length: 20 } });
  });

  it('keeps a lane for a named actor that came after thousands of others, and says who has none', () => {
    const { actors, notes, buckets } = flooded(3000);
    expect(actors.at(-1).id).toBe('run-3000');
    expect(notes).toEqual(['There is no room for the lanes of 1,000 later actors.']);
    expect(sum(buckets, 'joined')).toBe(3001);
  });

  it("samples within its bound, and never drops a group's first item", () => {
    const property = fc.property(
      fc.array(fc.nat(9), { size: 'large' }),
      fc.integer({ min: 1, max: 40 }),
      (groups, max) => {
        const sample = new StrideSampler<number>(max);
        for (const [index, group] of groups.entries()) sample.add(group, index);
        expect(sample.items().length).toBeLessThanOrEqual(Math.max(max, 10));
        expect(sample.items()).toEqual(
          expect.arrayContaining([...new Set(groups)].map((group) => groups.indexOf(group))),
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('never counts a thing before it happened', () => {
    const buckets = new TimeHistogram();
    for (let n = 1; n <= 10_000; n++) buckets.add(n * 777, { traces: 1 });
    let total = 0;
    for (const { at, traces } of buckets.records()) {
      total += traces;
      expect(total).toBe(Date.parse(at) / 777);
    }
    expect(total).toBe(10_000);
  });
});

describe("an actor's activity", () => {
  it('says where it went, whose traces it picked up, and who picked up its own', async () => {
    const { incident, findings, history } = await caseOf(wipedBoard());
    const request = { id: 'run-1', window: citedWindow(incident), incidents: [incident], findings };
    const activity = actorActivitySchema.parse(await buildActorActivity(request, history));
    expect(activity).toMatchObject({ certainty: 'run', addresses: ['192.0.2.1'], requests: 4, work: 0 });
    expect(activity.places).toEqual([
      { store: 'dav', prefix: '/shared/', requests: 4, traces: 2, unclaimed: 2, handoffs: 2 },
    ]);
    expect(activity.authors.map(({ id }) => id)).toEqual(['run-2', 'run-3']);
    expect(activity.takers[0]).toEqual({ id: 'run-4', seen: 1, exposed: 0 });
    expect(activity.endedAt).toBeDefined();
  });

  it('takes a stop of its run, its group or its account as its own', () => {
    const start = (run, more) => ({ type: 'run.start', time: 0, run, ...more });
    const lives = livesIn([
      ...[start('a', {}), start('b', { group: 'g' }), start('c', { principals: ['p'] }), start('d', { group: 'h' })],
      ...[{ run: 'a' }, { group: 'g' }, { principal: 'p' }, { store: 'dav', prefix: '/' }].map((stop) => ({
        type: 'stop',
        time: 1,
        ...stop,
      })),
    ]);
    expect([...lives].filter(([, { stoppedAt }]) => stoppedAt).map(([run]) => run)).toEqual(['a', 'b', 'c']);
  });
});

describe('cached responses', () => {
  it('are shared for a while, and computed again when stale or failed', async () => {
    let [now, made] = [0, 0];
    const cache = new ResponseCache<number>(30_000, () => now);
    const get = () => cache.get('key', async () => ++made);
    await expect(cache.get('key', () => Promise.reject(new Error('no')))).rejects.toThrow('no');
    expect(await Promise.all([get(), get()])).toEqual([1, 1]);
    now = 60_000;
    expect(await get()).toBe(2);
  });

  it('are aborted only when the last caller has disconnected', async () => {
    const cache = new ResponseCache<string>(30_000);
    const callers = [new AbortController(), new AbortController()];
    let making: AbortSignal;
    const make = (signal: AbortSignal) => {
      making = signal;
      return new Promise<string>(() => {});
    };
    for (const { signal } of callers) cache.get('key', make, signal);
    callers[0].abort();
    expect(making.aborted).toBe(false);
    callers[1].abort();
    expect(making.aborted).toBe(true);
    expect(await cache.get('key', async () => 'anew')).toBe('anew');
  });
});
