import type { SourceHealth } from '../../../../collectors/collector.js';
import { MINUTE_MS, toIso } from '../../../../model/time.js';
import { counted } from '../../../../model/wording.js';
import type { Config } from '../../../config/config.js';
import type { Total, Totals } from '../commit/totals.js';
import { blindnessCheck } from './blindness.js';
import { findDoubleCounting } from './double-counting.js';
import type { HealthCheck } from './problem-tracker.js';
import { RecentRatio } from './recent-ratio.js';

/** A source with no data may not have been polled yet, so for this long a lack of errors does not make it healthy. */
const FIRST_POLL_GRACE_MS = MINUTE_MS;

/** What earlier checks saw of one source, or of a whole store. It is not saved, so downtime never counts as silence. */
interface SourceCheckState {
  watchedAt: number;
  lastDataAt?: number;
  rejectedRatio: RecentRatio;
}

type SourceKey = Pick<HealthCheck, 'store' | 'source'>;

/** Health checks on sources: unreadable, behind, silent, blind, failing to parse, or counted twice. */
export class SourceChecks {
  private readonly states = new Map<string, SourceCheckState>();

  run(sources: SourceHealth[], totals: Pick<Totals, 'ofStore'>, config: Config, now: number): HealthCheck[] {
    const { health, stores, feedSilence } = config;
    const checks = sources.flatMap((source) => this.reading(source, config, now));
    const byStore = new Map<string | undefined, SourceHealth[]>();
    for (const source of sources) byStore.set(source.store, [...(byStore.get(source.store) ?? []), source]);
    for (const [store, own] of byStore) {
      const total = totals.ofStore(store);
      checks.push(...this.parsing(store, total, config, now), doubleCountingCheck(store, own, config));
      const limitMs = (store === undefined ? undefined : stores[store]?.silence) ?? health.silence;
      checks.push(...own.map((source) => blindnessCheck(source, limitMs, health.grace)));
      // The engine takes all control sources as one feed, so one that is alive is enough.
      if (store === undefined) checks.push(...this.silence({}, own, total.hasHeartbeats ? feedSilence : limitMs, now));
      else {
        checks.push(...own.flatMap((source) => this.silence({ store, source: source.name }, [source], limitMs, now)));
      }
    }
    return checks;
  }

  private reading(source: SourceHealth, { health }: Config, now: number): HealthCheck[] {
    const { store, name, errors, unreadBytes, lastDataAt } = source;
    const subject = { store, source: name };
    const isKnown = lastDataAt !== undefined || now - this.stateOf(subject, now).watchedAt >= FIRST_POLL_GRACE_MS;
    const ifKnown = (isBad: boolean): boolean | undefined => (isBad || isKnown ? isBad : undefined);
    const unreadable: HealthCheck = {
      ...subject,
      problem: 'unreadable',
      isBad: ifKnown(errors.length > 0),
      holdMs: health.grace,
      summary: `cannot be read: ${errors.join('; ')}`,
    };
    if (health.backlog === 'off') return [unreadable];
    const backlog: HealthCheck = {
      ...subject,
      problem: 'backlog',
      isBad: ifKnown(unreadBytes > 0),
      holdMs: unreadBytes > 0 ? health.backlog : 0,
      summary: `has not been read to its end, with ${counted(unreadBytes, 'byte')} to go, so its alerts will come late.`,
    };
    return [unreadable, backlog];
  }

  private silence(subject: SourceKey, sources: SourceHealth[], limitMs: number | 'off', now: number): HealthCheck[] {
    if (limitMs === 'off') return [];
    const state = this.stateOf(subject, now);
    for (const { lastDataAt } of sources) {
      if (lastDataAt !== undefined) state.lastDataAt = Math.max(state.lastDataAt ?? lastDataAt, lastDataAt);
    }
    const since = state.lastDataAt ?? state.watchedAt;
    const isSilent = now - since > limitMs;
    // An unreadable source is not also reported as silent: its own alert says more.
    const isKnown = isSilent ? sources.some(({ errors }) => errors.length === 0) : state.lastDataAt !== undefined;
    const summary = `has brought nothing since ${toIso(since)}. Check that it is still written, and still gets here.`;
    return [{ ...subject, problem: 'silent', isBad: isKnown ? isSilent : undefined, holdMs: 0, summary }];
  }

  private parsing(store: string | undefined, total: Total, { health }: Config, now: number): HealthCheck[] {
    if (health.rejectedShare === 'off') return [];
    const ratio = this.stateOf({ store }, now).rejectedRatio.update(total.rejected, total.rejected + total.taken);
    const last = total.samples.at(-1);
    const example = last ? ` The last is line ${last.line} of ${last.source}: ${last.reason}` : '';
    const summary = `is failing to parse: ${Math.round(100 * (ratio ?? 0))}% of its latest lines were rejected.${example}`;
    const isBad = ratio === undefined ? undefined : ratio >= health.rejectedShare;
    return [{ store, problem: 'unparsed', isBad, holdMs: health.grace, summary }];
  }

  private stateOf({ store, source }: SourceKey, now: number): SourceCheckState {
    const key = JSON.stringify([store, source]);
    const state = this.states.get(key) ?? { watchedAt: now, rejectedRatio: new RecentRatio() };
    this.states.set(key, state);
    return state;
  }
}

function doubleCountingCheck(store: string | undefined, sources: SourceHealth[], { health }: Config): HealthCheck {
  const why = findDoubleCounting(sources);
  // After a start, a pushed log's format is not known until its first request.
  const isKnown = why !== undefined || store === undefined || sources.every(({ format }) => format !== undefined);
  const isBad = isKnown ? why !== undefined : undefined;
  return { store, problem: 'doubled', isBad, holdMs: health.grace, summary: `counts twice: ${why}` };
}
