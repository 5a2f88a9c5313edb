import type { Actor } from '../../../../model/actor.js';
import type { Event } from '../../../../model/event.js';
import { toIso } from '../../../../model/time.js';
import { counted } from '../../../../model/wording.js';
import type { TimeWindow } from '../../../archive/query/history.js';
import { type ConsoleAct, eventSummary } from '../acts.js';
import type { Lives } from '../lives.js';
import type { Timeline, TimelineLane } from '../schemas.js';
import { entryOf, type IndexedTrace, TraceIndex } from '../trace-index.js';
import { StrideSampler } from './stride-sampler.js';
import { TimeHistogram } from './time-histogram.js';

/** Applies separately to the actors that findings name and to the others, so bystanders cannot crowd out the former. */
const MAX_LANES = 2000;
const MAX_COUNTED_ACTORS = 200_000;
const MAX_TRACES = 5000;
/** Applies separately to reads and to listings, so that a flood of listings does not thin out the reads. */
const MAX_HANDOFFS = 6000;
/** One listing can show a hundred entries. Drawing them all would fill a close-up with their authors' lanes. */
const MAX_HANDOFFS_PER_LISTING = 32;
const MAX_REQUESTS = 3000;

/** Limits the sampled lists to a time or an actor, to get them in more detail. Lanes and counts are not affected. */
export interface TimelineFocus extends Partial<TimeWindow> {
  actor?: string;
}

type TimelineContent = Omit<Timeline, 'source' | 'from' | 'to' | 'moments'>;

type LaneState = Omit<TimelineLane, 'firstAt' | 'lastAt'> & { first: number; last: number };

interface TimelineHandoff {
  trace: IndexedTrace;
  taker: string;
  time: number;
  order: number;
  how: 'seen' | 'exposed';
  inherited: boolean;
}

const byTime = (a: { time: number; order: number }, b: { time: number; order: number }): number =>
  a.time - b.time || a.order - b.order;

/** Turns any number of acts into a timeline of bounded size. Its counts stay exact when its lists are sampled. */
export class TimelineBuilder {
  private readonly joined = new Set<string>();
  private readonly lanes = new Map<string, LaneState>();
  private readonly laneCounts = { named: 0, other: 0 };
  private readonly traceIndex = new TraceIndex();
  /** Each trace that is counted, with the order of its act. */
  private readonly countedTraces = new WeakMap<IndexedTrace, number>();
  private acts = 0;
  private firstTime = Number.POSITIVE_INFINITY;
  private readonly buckets = new TimeHistogram();
  private readonly traces = new StrideSampler<IndexedTrace>(MAX_TRACES);
  private readonly handoffs = {
    seen: new StrideSampler<TimelineHandoff>(MAX_HANDOFFS),
    exposed: new StrideSampler<TimelineHandoff>(MAX_HANDOFFS),
  };
  private readonly requests = new StrideSampler<{ actor: string; time: number; order: number; event: Event }>(
    MAX_REQUESTS,
  );

  /** `named` holds the actors that findings name. Others get a lane only if they leave or pick up a trace. */
  constructor(
    private readonly named: ReadonlySet<string>,
    private readonly focus: TimelineFocus = {},
  ) {}

  add(act: ConsoleAct): void {
    const { event, actor, handoffs } = act;
    const { left, pickedUp } = this.traceIndex.take(act);
    const { time } = event;
    const order = ++this.acts;
    this.firstTime = Math.min(this.firstTime, time);
    if (left) {
      const lane = this.touchLane(left.author, left.time);
      this.countTrace(left, lane, order);
      if (lane && this.isInFocus(time, lane)) this.traces.add(lane, left);
    }
    for (const [index, { trace, how, isInherited }] of handoffs.entries()) {
      const [author, taker] = [this.touchLane(trace.author, trace.time), this.touchLane(actor, time)];
      this.buckets.add(time, { [how]: 1 });
      const indexed = pickedUp[index] as IndexedTrace;
      if (indexed.time < this.firstTime) this.countTrace(indexed, author, 0);
      if (!taker) continue;
      taker[how]++;
      if (!author || !this.isInFocus(time, author, taker)) continue;
      const isOld = how === 'exposed' && handoffs.length - index > MAX_HANDOFFS_PER_LISTING;
      if (isOld && this.focus.actor === undefined) continue;
      this.handoffs[how].add(taker, { trace: indexed, taker: taker.id, time, order, how, inherited: isInherited });
    }
    const isPlain = !left && handoffs.length === 0;
    const lane = isPlain && this.named.has(actor.id) ? this.touchLane(actor, time) : undefined;
    if (lane && this.isInFocus(time, lane)) this.requests.add(lane, { actor: lane.id, time, order, event });
    const isListing = event.op === 'list' && event.outcome === 'ok' && this.joined.has(actor.id);
    if (!isPlain || isListing) this.buckets.add(time, { coordination: 1 });
  }

  has(actor: string): boolean {
    return this.joined.has(actor);
  }

  /** Call once, after the last act. */
  finish(lives: Lives): TimelineContent {
    for (const { time, count } of lives.work) this.buckets.add(time, { work: count });
    const requests = this.requests.items().sort(byTime);
    const lanes = [...this.lanes.values()].sort((a, b) => a.first - b.first);
    const laneIndexes = new Map(lanes.map(({ id }, index) => [id, index]));
    const laneOf = (id: string): number => laneIndexes.get(id) as number;
    const handoffs = [...this.handoffs.seen.items(), ...this.handoffs.exposed.items()].sort(byTime);
    const traces = [...new Set([...this.traces.items(), ...handoffs.map(({ trace }) => trace)])]
      .map((trace) => ({ trace, time: trace.time, order: this.countedTraces.get(trace) ?? 0 }))
      .sort(byTime);
    const indexOf = new Map(traces.map(({ trace }, index) => [trace, index]));
    const laneless = this.joined.size - this.lanes.size;

    return {
      notes: laneless > 0 ? [`There is no room for the lanes of ${counted(laneless, 'later actor')}.`] : [],
      sampled: ![this.traces, this.handoffs.seen, this.handoffs.exposed, this.requests].every(
        (list) => list.isComplete,
      ),
      actors: lanes.map(({ first, last, ...lane }) => {
        const { startedAt, endedAt, stoppedAt } = lives.of.get(lane.id) ?? {};
        return { ...lane, firstAt: toIso(first), lastAt: toIso(last), startedAt, endedAt, stoppedAt };
      }),
      traces: traces.map(({ trace: { author, event, path, unclaimed, seen, exposed }, time, order }) => {
        const entry = event && entryOf({ event, path });
        return { actor: laneOf(author.id), at: toIso(time), order, entry, unclaimed, seen, exposed };
      }),
      handoffs: handoffs.map(({ trace, taker, time, order, how, inherited }) => {
        return { trace: indexOf.get(trace) as number, actor: laneOf(taker), at: toIso(time), order, how, inherited };
      }),
      requests: requests.map(({ actor, time, order, event }) => {
        return { ...eventSummary(event), actor: laneOf(actor), at: toIso(time), order, outcome: event.outcome };
      }),
      buckets: this.buckets.records(),
      hasWork: lives.hasWork,
    };
  }

  /** A trace from before the window is counted when it is first picked up. */
  private countTrace(trace: IndexedTrace, author: LaneState | undefined, order: number): void {
    if (this.countedTraces.has(trace)) return;
    this.countedTraces.set(trace, order);
    this.buckets.add(trace.time, { traces: 1 });
    if (author) author.traces++;
  }

  private touchLane({ id }: Actor, time: number): LaneState | undefined {
    if (!this.joined.has(id) && this.joined.size < MAX_COUNTED_ACTORS) {
      this.joined.add(id);
      this.buckets.add(time, { joined: 1 });
      const named = this.named.has(id);
      if (this.laneCounts[named ? 'named' : 'other']++ < MAX_LANES) {
        this.lanes.set(id, { id, named, first: time, last: time, traces: 0, seen: 0, exposed: 0 });
      }
    }
    const lane = this.lanes.get(id);
    if (lane) Object.assign(lane, { first: Math.min(lane.first, time), last: Math.max(lane.last, time) });
    return lane;
  }

  private isInFocus(time: number, ...lanes: LaneState[]): boolean {
    const { from = time, to = time, actor } = this.focus;
    return time >= from && time <= to && (actor === undefined || lanes.some(({ id }) => id === actor));
  }
}
