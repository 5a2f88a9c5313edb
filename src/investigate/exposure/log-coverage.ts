import type { Event } from '../../../model/event.js';
import { keyOf } from '../../../model/state.js';
import { HOUR_MS, MINUTE_MS, toIso } from '../../../model/time.js';
import { formatSpan } from '../../../model/wording.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { type Gap, gapAtAllTimes, NEVER } from './gap.js';
import type { LogFault, LogHealth, StoreLogHealth } from './log-health.js';

/** About two years. Events in further minutes are not noted, which can only make a log seem more silent. */
const MAX_MINUTES = 1_000_000;
const MAX_STORES = 1000;
/** For a store that is no longer in the config. */
const DEFAULT_SILENCE_MS = HOUR_MS;

const FAULT_WORDS: Record<string, string> = {
  rejected: 'had lines that could not be read',
  missed: 'lost lines before they were read',
  silent: 'had a source that brought nothing',
  blind: 'had a source that brought no event',
  unreadable: 'had a source that could not be read',
};

interface StoreActivity {
  /** The first and last event of each minute. */
  minutes: Map<number, TimeWindow>;
  oldest: number;
  newest: number;
  showsLooks: boolean;
}

/** The times of the events that stand next to a rejected line in its file. */
type Neighbours = { line: number; within: TimeWindow; before?: number; after?: number };

const windowOf = ({ from, to }: LogFault): TimeWindow => ({ from: from ?? -NEVER, to: to ?? NEVER });

/** Works out from the archived events, and from what the daemon noted of its sources, when each log can be trusted. */
export class LogCoverage {
  private readonly stores = new Map<string, StoreActivity>();
  private readonly noted: Map<string, StoreLogHealth>;
  private readonly rejects = new Map<string, Neighbours[]>();
  private readonly neighbours = new Map<LogFault, Neighbours[]>();

  /** With `only`, the logs of other stores need not be whole. */
  constructor(
    private readonly health: LogHealth | undefined,
    private readonly only?: readonly string[],
  ) {
    this.noted = new Map(health?.stores.map((each) => [each.store, each]));
    for (const { store, faults } of this.noted.values()) for (const fault of faults) this.awaitNeighbours(store, fault);
  }

  take(event: Event): void {
    const { store, time, op } = event;
    const own = this.stores.get(store) ?? { minutes: new Map(), oldest: time, newest: time, showsLooks: false };
    if (this.stores.size < MAX_STORES) this.stores.set(store, own);
    own.oldest = Math.min(own.oldest, time);
    own.newest = Math.max(own.newest, time);
    own.showsLooks ||= op === 'read' || op === 'list' || op === 'stat';
    const number = Math.floor(time / MINUTE_MS);
    const minute = own.minutes.get(number);
    if (minute) [minute.from, minute.to] = [Math.min(minute.from, time), Math.max(minute.to, time)];
    else if (own.minutes.size < MAX_MINUTES) own.minutes.set(number, { from: time, to: time });
    if (this.rejects.size > 0) this.noteNeighbour(event);
  }

  /** The stores that have a log, or had one. */
  get names(): string[] {
    return [...new Set([...this.noted.keys(), ...this.stores.keys()])];
  }

  /** From the oldest event of any store to the newest. */
  get span(): TimeWindow {
    const stores = [...this.stores.values()];
    return {
      from: Math.min(...stores.map(({ oldest }) => oldest)),
      to: Math.max(...stores.map(({ newest }) => newest)),
    };
  }

  matters(store: string): boolean {
    return this.only?.includes(store) ?? true;
  }

  hides(store: string, what: 'reads' | 'listings'): boolean {
    return this.stores.get(store)?.showsLooks === false || (this.noted.get(store)?.hides.includes(what) ?? false);
  }

  /** `watched` is the time for which events are expected: from the first record that was read to the last. */
  gaps(watched: TimeWindow): Gap[] {
    const unwatched = 'The daemon has not yet noted how far its logs are read. It does so within seconds of its start.';
    return [
      ...(this.health ? [] : [gapAtAllTimes('unwatched', unwatched)]),
      ...this.names
        .filter((store) => this.matters(store))
        .flatMap((store) => [
          ...this.faultsOf(store),
          ...this.silencesOf(store, watched),
          ...this.unreadOf(store, watched),
        ]),
    ];
  }

  private faultsOf(store: string): Gap[] {
    const { faults = [], latenessMs = 0 } = this.noted.get(store) ?? {};
    return faults.flatMap((fault) => {
      const { from, to } = windowOf(fault);
      const windows = this.neighbours.get(fault)?.map(({ before, after }) => ({
        from: before === undefined ? from : before - latenessMs,
        to: after === undefined ? to : after + latenessMs,
      }));
      const kind = fault.problem === 'rejected' ? 'rejected' : 'source';
      const what = `The log of ${store} ${FAULT_WORDS[fault.problem] ?? 'had several faults'}`;
      return (windows ?? [{ from, to }]).map((window, index): Gap => {
        const at = fault.lines?.[index];
        return { kind, store, ...window, why: `${what}${at ? `: line ${at.line} of ${at.source}` : ''}.` };
      });
    });
  }

  private silencesOf(store: string, watched: TimeWindow): Gap[] {
    const noted = this.noted.get(store);
    const limitMs = noted ? noted.silenceMs : DEFAULT_SILENCE_MS;
    if (limitMs === null) return [];
    const minutes = [...(this.stores.get(store)?.minutes.values() ?? [])].sort((a, b) => a.from - b.from);
    if (minutes.length === 0) return [gapAtAllTimes('silent', `The log of ${store} has no event of that time.`, store)];
    const gaps: Gap[] = [];
    // No log is expected of a store after it has left the config.
    const end = noted || !this.health ? [{ from: watched.to, to: watched.to }] : [];
    let last = watched.from;
    for (const { from, to } of [...minutes, ...end]) {
      if (from - last > limitMs) {
        const why = `The log of ${store} has no event for ${formatSpan(from - last)}, from ${toIso(last)}.`;
        gaps.push({ kind: 'silent', store, from: last, to: from, why });
      }
      last = to;
    }
    return gaps;
  }

  private unreadOf(store: string, watched: TimeWindow): Gap[] {
    const noted = this.noted.get(store);
    if (!noted) return [];
    const { readUntil, lastEventAt, latenessMs } = noted;
    const newest = this.stores.get(store)?.newest ?? watched.from;
    // The daemon may have judged events that are not in the archive yet.
    const until = Math.min(readUntil ?? -NEVER, newest < (lastEventAt ?? newest) ? newest - latenessMs : NEVER);
    const how = Number.isFinite(until) ? `is complete only up to ${toIso(until)}` : 'has not been read yet';
    return [{ kind: 'behind', store, from: until + 1, to: NEVER, why: `The log of ${store} ${how}.` }];
  }

  private awaitNeighbours(store: string, fault: LogFault): void {
    const awaited = fault.lines?.map(({ source, line }) => {
      const neighbours: Neighbours = { line, within: windowOf(fault) };
      const key = keyOf(store, source);
      this.rejects.set(key, [...(this.rejects.get(key) ?? []), neighbours]);
      return neighbours;
    });
    if (awaited) this.neighbours.set(fault, awaited);
  }

  /** A file that is rotated has each line number again, so this keeps the widest times. */
  private noteNeighbour({ store, source, line, time }: Event): void {
    for (const reject of this.rejects.get(keyOf(store, source)) ?? []) {
      if (time < reject.within.from || time > reject.within.to) continue;
      if (line === reject.line - 1) reject.before = Math.min(reject.before ?? time, time);
      if (line === reject.line + 1) reject.after = Math.max(reject.after ?? time, time);
    }
  }
}
