import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { Severity } from '../../../../model/severity.js';
import type { StateChange, StateRow } from '../../../../model/state.js';
import { toIso } from '../../../../model/time.js';
import { tableOf } from '../../../adapters/state-store.js';
import type { Message } from '../../../outputs/message.js';

const TABLE = 'health';

type ProblemKind =
  | 'silent'
  | 'backlog'
  | 'unparsed'
  | 'blind'
  | 'unreadable'
  | 'doubled'
  | 'late'
  | 'clock'
  | 'faulty'
  | 'unattributed'
  | 'unjudged'
  | 'overfull'
  | 'uncollected'
  | 'stalled'
  | 'drill'
  | 'reload'
  | 'undelivered'
  | 'open'
  | 'reopened'
  | 'unprobed'
  | 'unfetched'
  | 'leftover';

/** These are logged without waiting for `holdMs`: whoever has just edited the config is reading the log now. */
const CONFIG_MISTAKES = new Set<ProblemKind>(['unreadable', 'doubled']);

const FEED_FAILURES = new Set<ProblemKind>(['silent', 'unreadable', 'blind', 'uncollected']);

/** The result of checking one source for one kind of problem. */
export interface HealthCheck {
  problem: ProblemKind;
  /** Left out for the control feed. */
  store?: string;
  /** Left out if the check covers all of the store's sources. */
  source?: string;
  /** Undefined while there is too little data to tell, as just after a start. */
  isBad: boolean | undefined;
  /** How long this result must last before it is reported. */
  holdMs: number;
  summary: string;
  /** It is not reported while a failure of the control feed is, since that alert has said it already. */
  followsFromFeed?: boolean;
  /** Tells apart problems of one kind at one source, each of which has its own alert. */
  occasion?: string;
  /** By default medium. */
  severity?: Severity;
  /** What to say when it ends, if not "has recovered". */
  ending?: string;
}

export interface HealthProblem extends Pick<HealthCheck, 'problem' | 'store' | 'source' | 'summary'> {
  /** The id of the alert that reported it. */
  alert: string;
  since: string;
}

/** The rows and messages must be committed together. */
interface HealthUpdate {
  changes: StateChange[];
  messages: Message[];
}

/** Reports each problem once when it starts and once when it ends, also across restarts: open problems are saved. */
export class ProblemTracker {
  private readonly open: Map<string, HealthProblem>;
  /** For each check whose result differs from what was last reported, when it began to differ. */
  private pendingSince = new Map<string, number>();

  constructor(
    saved: StateRow[],
    private readonly log: Logger,
  ) {
    this.open = tableOf(saved, TABLE);
  }

  problems(): HealthProblem[] {
    return [...this.open.values()];
  }

  update(checks: HealthCheck[], now: number): HealthUpdate {
    const update: HealthUpdate = { changes: [], messages: [] };
    const byKey = new Map(checks.map((check) => [keyOfCheck(check), check]));
    const pendingSince = new Map<string, number>();
    for (const [key, check] of byKey) {
      if (check.isBad === undefined || check.isBad === this.open.has(key)) continue;
      if (check.isBad && check.followsFromFeed && this.isFeedFailing) continue;
      const since = this.pendingSince.get(key) ?? now;
      if (now - since < check.holdMs) {
        const isNew = check.isBad && CONFIG_MISTAKES.has(check.problem) && !this.pendingSince.has(key);
        if (isNew) this.log.warn(`${subject(check)} ${check.summary}`);
        pendingSince.set(key, since);
      } else if (check.isBad) this.begin(key, check, now, update);
      else this.end(key, check.ending ?? 'has recovered', now, update);
    }
    for (const key of this.open.keys()) if (!byKey.has(key)) this.end(key, 'is no longer checked', now, update);
    this.pendingSince = pendingSince;
    return update;
  }

  private get isFeedFailing(): boolean {
    return this.problems().some(({ problem, store }) => store === undefined && FEED_FAILURES.has(problem));
  }

  private begin(key: string, check: HealthCheck, now: number, update: HealthUpdate): void {
    const { problem, store, source } = check;
    const alert = healthAlertId(key, now);
    const value = { alert, problem, store, source, since: toIso(now), summary: `${subject(check)} ${check.summary}` };
    this.open.set(key, value);
    this.log.warn({ problem, store, source }, value.summary);
    update.changes.push({ table: TABLE, key, value });
    const data = { severity: check.severity ?? 'medium', ...value };
    update.messages.push({ id: alert, type: `health.${problem}`, timestamp: toIso(now), data });
  }

  private end(key: string, how: string, now: number, update: HealthUpdate): void {
    const ended = this.open.get(key) as HealthProblem;
    const { alert, problem, store, source } = ended;
    const summary = `${subject(ended)} ${how} (it was: ${problem}).`;
    this.open.delete(key);
    this.log.info({ problem, store, source }, summary);
    update.changes.push({ table: TABLE, key });
    const data = { severity: 'info', ...ended, summary } as const;
    update.messages.push({ id: `${alert}-end`, type: 'health.recovered', timestamp: toIso(now), data });
  }
}

function keyOfCheck({ problem, store, source, occasion }: HealthCheck): string {
  return JSON.stringify([problem, store, source, ...(occasion === undefined ? [] : [occasion])]);
}

export function healthAlertId(key: string, now: number): string {
  return `hlt_${createHash('sha256').update(`${key}${now}`).digest('hex').slice(0, 16)}`;
}

function subject({ problem, store, source }: Pick<HealthCheck, 'problem' | 'store' | 'source'>): string {
  if (problem === 'unjudged' || problem === 'overfull') return 'Detection';
  if (problem === 'drill') return `The drill of ${store}`;
  if (problem === 'reload') return 'The config';
  if (problem === 'stalled') return 'The cluster';
  if (problem === 'undelivered') return `The output ${source}`;
  if (problem === 'open' || problem === 'reopened') return `${store}:${source}`;
  if (problem === 'unprobed') return `The probe of ${store}`;
  if (problem === 'unfetched') return `The fetch of content from ${store}`;
  if (problem === 'leftover') return `The clean-up of ${store}`;
  return `${store === undefined ? 'The control feed' : `The log of ${store}`}${source ? ` (${source})` : ''}`;
}
