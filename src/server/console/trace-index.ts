import type { Trace } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import { ellipsize } from '../../../model/escape.js';
import { type Event, leavesTrace, targetOf } from '../../../model/event.js';
import { asEntry } from '../../../model/path.js';
import { keyOf } from '../../../model/state.js';
import { isCacheFill } from '../../engine/shard/act-builder.js';
import { type ConsoleAct, eventSummary, MAX_TEXT_CHARS } from './acts.js';
import type { TraceEntry } from './schemas.js';

const MAX_KEYS = 50_000;
const MAX_ALIKE = 64;

/** A trace with what the acts have shown of it. */
export interface IndexedTrace {
  author: Actor;
  time: number;
  unclaimed: boolean;
  /** The event that left it. Missing if that was before the window. */
  event?: Event;
  /** Missing until an event names it. A move with no logged destination does not, so a later read has to. */
  path?: string;
  /** How many actors have read it, and how many have had it listed. */
  seen: number;
  exposed: number;
}

interface IndexedAct {
  /** What the act's own actor left. */
  left?: IndexedTrace;
  /** The trace of each handoff, in the same order. */
  pickedUp: IndexedTrace[];
}

const traceKey = (store: string, { author, time, folder }: Trace): string => keyOf(store, folder, author.id, `${time}`);

const isUnnamedTransfer = ({ op, to, outcome }: Event): boolean =>
  (op === 'move' || op === 'copy') && to === undefined && outcome === 'ok';

export function entryOf({ event, path }: Pick<IndexedTrace, 'path'> & { event: Event }): TraceEntry {
  const isTransfer = event.op === 'move' || event.op === 'copy';
  return {
    ...eventSummary(event),
    path: ellipsize(path ?? event.path, MAX_TEXT_CHARS),
    origin: isTransfer ? ellipsize(event.path, MAX_TEXT_CHARS) : undefined,
    unnamed: path === undefined || undefined,
    text: event.text && ellipsize(event.text, MAX_TEXT_CHARS),
  };
}

/** Ties each handoff to the event that left its trace, which the ledger does not keep. */
export class TraceIndex {
  private readonly known = new WeakMap<Trace, IndexedTrace>();
  /** For a trace that comes as a new object. Two generations bound it: the older is dropped when the newer is full. */
  private byKey = new Map<string, IndexedTrace[]>();
  private olderByKey = new Map<string, IndexedTrace[]>();

  /** Call it once for each act, in order. */
  take(act: ConsoleAct): IndexedAct {
    const { event, left, handoffs } = act;
    // A read has a `left` if it shows where a move went. That trace is the mover's, and was counted with the move.
    if (left && !leavesTrace(event.op)) this.find(left, event, []).path ??= event.path;
    const pickedUp: IndexedTrace[] = [];
    for (const { trace, how } of handoffs) {
      const indexed = this.find(trace, event, pickedUp);
      indexed[how]++;
      if (event.op !== 'list') indexed.path ??= event.path;
      pickedUp.push(indexed);
    }
    return { left: this.leftBy(act), pickedUp };
  }

  private leftBy({ event, actor, folder, left }: ConsoleAct): IndexedTrace | undefined {
    if (!leavesTrace(event.op)) return undefined;
    const isUnnamed = isUnnamedTransfer(event) && !isCacheFill(event, actor);
    const trace = left ?? (isUnnamed ? { author: actor, time: event.time, folder } : undefined);
    return trace && this.add(event.store, trace, event, isUnnamed ? undefined : targetOf(event));
  }

  private find(trace: Trace, { store, path }: Event, taken: readonly IndexedTrace[]): IndexedTrace {
    const known = this.known.get(trace);
    if (known) return known;
    // Traces of one second share a key. That of an unnamed move is the one that always comes as a new object.
    const free = this.alike(traceKey(store, trace)).filter((each) => !taken.includes(each));
    const found =
      free.findLast((each) => each.path !== undefined && asEntry(each.path) === asEntry(path)) ??
      free.find((each) => each.event && each.path === undefined) ??
      free.find((each) => each.event);
    if (!found) return this.add(store, trace, trace.unclaimed, trace.unclaimed && targetOf(trace.unclaimed));
    found.unclaimed ||= trace.unclaimed !== undefined;
    this.known.set(trace, found);
    return found;
  }

  private add(store: string, trace: Trace, event: Event | undefined, path: string | undefined): IndexedTrace {
    const { author, time, unclaimed } = trace;
    const indexed = { author, time, unclaimed: unclaimed !== undefined, event, path, seen: 0, exposed: 0 };
    const key = traceKey(store, trace);
    this.known.set(trace, indexed);
    this.byKey.set(key, [...this.alike(key).slice(1 - MAX_ALIKE), indexed]);
    if (this.byKey.size >= MAX_KEYS) [this.olderByKey, this.byKey] = [this.byKey, new Map()];
    return indexed;
  }

  private alike(key: string): IndexedTrace[] {
    return this.byKey.get(key) ?? this.olderByKey.get(key) ?? [];
  }
}
