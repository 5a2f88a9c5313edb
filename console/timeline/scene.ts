import { SECOND_MS } from '../../model/time.js';
import type { Timeline, TimelineBucket, TimelineLane, TimelineMoment } from '../../src/server/console/schemas.js';
import { Scale, type Span } from './scale.js';

type Timed<Item> = Item & { time: number };

/** `cue` is when the player reaches a mark. Marks that share a time get cues a little apart, in the log's order. */
type Placed<Item> = Timed<Item> & { lane: SceneLane; cue: number };

export type SceneLane = TimelineLane & {
  kind: 'lane';
  first: number;
  last: number;
  started?: number;
  ended?: number;
  stopped?: number;
};
export type SceneTrace = Placed<Timeline['traces'][number]> & { kind: 'trace' };
export type SceneArrow = Placed<Omit<Timeline['handoffs'][number], 'trace'>> & { kind: 'arrow'; trace: SceneTrace };
type SceneRequest = Placed<Timeline['requests'][number]> & { kind: 'request' };
export type Mark = SceneTrace | SceneArrow | SceneRequest;

/** A timeline with its times as numbers and its indexes resolved. Every list is in order of time. */
export interface Scene {
  lanes: SceneLane[];
  traces: SceneTrace[];
  arrows: SceneArrow[];
  requests: SceneRequest[];
  moments: Timed<TimelineMoment>[];
  buckets: Timed<TimelineBucket>[];
}

/** The zoom and the filters that the analyst chose. They are kept in the URL. */
export interface ViewOptions {
  zoom?: Span;
  /** Only this actor, and those that it exchanged traces with. */
  actor?: string;
  hidesListings?: boolean;
  onlyNamed?: boolean;
}

export interface View extends Scene {
  scale: Scale;
}

const timed = <Item extends { at: string }>(item: Item): Timed<Item> => ({ ...item, time: Date.parse(item.at) });
const timeOf = (iso: string | undefined): number | undefined => (iso === undefined ? undefined : Date.parse(iso));

/** One request can have several steps: it lists, then reads, then leaves a trace. */
const rankOf = (mark: Mark): number => (mark.kind === 'arrow' ? Number(mark.how === 'seen') : 2);

/** Splits marks into runs of neighbours that have the same key. */
export function runsOf(marks: readonly Mark[], keyOf: (mark: Mark) => number | string): [Mark, ...Mark[]][] {
  const runs: [Mark, ...Mark[]][] = [];
  for (const mark of marks) {
    const last = runs.at(-1);
    if (last && keyOf(last[0]) === keyOf(mark)) last.push(mark);
    else runs.push([mark]);
  }
  return runs;
}

/** Spreads the steps of one time over its second, or over what is left until the next time. */
function assignCues(marks: Mark[]): void {
  marks.sort((a, b) => a.time - b.time || a.order - b.order || rankOf(a) - rankOf(b));
  const times = runsOf(marks, ({ time }) => time);
  for (const [index, together] of times.entries()) {
    const [{ time }] = together;
    const roomMs = Math.min(SECOND_MS, (times[index + 1]?.[0].time ?? Number.POSITIVE_INFINITY) - time);
    const steps = runsOf(together, (mark) => `${mark.order} ${rankOf(mark)}`);
    for (const [nth, step] of steps.entries()) {
      const offsetMs = (nth * roomMs) / steps.length;
      // A link holds whole milliseconds.
      for (const mark of step) mark.cue = time + (steps.length <= roomMs ? Math.floor(offsetMs) : offsetMs);
    }
  }
}

export function sceneOf(timeline: Timeline): Scene {
  const lanes = timeline.actors.map(
    (lane): SceneLane => ({
      ...lane,
      kind: 'lane',
      first: Date.parse(lane.firstAt),
      last: Date.parse(lane.lastAt),
      started: timeOf(lane.startedAt),
      ended: timeOf(lane.endedAt),
      stopped: timeOf(lane.stoppedAt),
    }),
  );
  const placed = <Item extends { at: string; actor: number }>(item: Item): Placed<Item> => ({
    ...timed(item),
    lane: lanes[item.actor] as SceneLane,
    cue: 0,
  });
  const traces = timeline.traces.map((trace): SceneTrace => ({ ...placed(trace), kind: 'trace' }));
  const arrows = timeline.handoffs.map((handoff): SceneArrow => {
    return { ...placed(handoff), kind: 'arrow', trace: traces[handoff.trace] as SceneTrace };
  });
  const requests = timeline.requests.map((request): SceneRequest => ({ ...placed(request), kind: 'request' }));
  assignCues([...traces, ...arrows, ...requests]);
  return {
    lanes,
    traces,
    arrows,
    requests,
    moments: timeline.moments.map(timed),
    buckets: timeline.buckets.map(timed),
  };
}

/** Applies view options to a scene. Actors with nothing in view lose their lane, so zooming in widens the others. */
export function viewOf(scene: Scene, { zoom, actor, hidesListings, onlyNamed }: ViewOptions): View {
  const isInTime = ({ time }: { time: number }): boolean => !zoom || (time >= zoom.from && time <= zoom.to);
  const isWanted = (...lanes: SceneLane[]): boolean =>
    (!onlyNamed || lanes.every(({ named }) => named)) && (actor === undefined || lanes.some(({ id }) => id === actor));

  const arrows = scene.arrows.filter(
    (arrow) => isInTime(arrow) && isWanted(arrow.lane, arrow.trace.lane) && !(hidesListings && arrow.how === 'exposed'),
  );
  const pickedUp = new Set(arrows.map(({ trace }) => trace));
  const traces = scene.traces.filter((trace) => pickedUp.has(trace) || (isInTime(trace) && isWanted(trace.lane)));
  const requests = scene.requests.filter((request) => isInTime(request) && isWanted(request.lane));
  const items = [...traces, ...arrows, ...requests];
  const inUse = new Set(items.map(({ lane }) => lane));

  const fitted = actor !== undefined && items.length > 0 ? items : [...items, ...scene.moments];
  const stops = [...inUse].flatMap(({ stopped, last }) => (stopped !== undefined && stopped < last ? stopped : []));
  const times = [...fitted.map(({ time }) => time), ...stops].sort((a, b) => a - b);
  const from = zoom?.from ?? times[0] ?? 0;
  const span = { from, to: Math.max(from + SECOND_MS, zoom?.to ?? times.at(-1) ?? 0) };
  return {
    traces,
    arrows,
    requests,
    buckets: scene.buckets,
    lanes: scene.lanes.filter((lane) => inUse.has(lane)),
    moments: scene.moments.filter(({ time }) => time >= span.from && time <= span.to),
    scale: new Scale(times, span),
  };
}

/** The marks that lie within a view's time, in the order in which the player reaches them. */
export function marksOf({ traces, arrows, requests, scale }: View): Mark[] {
  return [...traces, ...arrows, ...requests]
    .filter(({ time }) => time >= scale.span.from)
    .sort((a, b) => a.cue - b.cue);
}

export type Totals = Omit<TimelineBucket, 'at'>;

export function totalsAt(buckets: Scene['buckets'], time = Number.POSITIVE_INFINITY): Totals {
  const totals = { joined: 0, traces: 0, seen: 0, exposed: 0, coordination: 0, work: 0 };
  const names = Object.keys(totals) as (keyof Totals)[];
  for (const bucket of buckets) if (bucket.time <= time) for (const name of names) totals[name] += bucket[name];
  return totals;
}

/** `totalsAt`, less the marks of the playhead's own second that it has not reached. */
export function totalsPlayed({ buckets, traces, arrows }: Scene, now: number): Totals {
  const totals = totalsAt(buckets, now);
  const countedUntil = buckets.findLast(({ time }) => time <= now)?.time ?? Number.NEGATIVE_INFINITY;
  const isAhead = ({ time, cue }: Mark): boolean => time <= countedUntil && cue > now;
  totals.traces -= traces.filter(isAhead).length;
  for (const { how } of arrows.filter(isAhead)) totals[how]--;
  return totals;
}
