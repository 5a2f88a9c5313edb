import { type GrantSubject, type GrantType, holderInWords } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import type { Settings } from '../../../model/settings.js';
import { toIso } from '../../../model/time.js';
import { grantId } from '../ids.js';
import { namedBy } from './grant-holders.js';
import { subjectsOf } from './grant-subjects.js';
import type { GrantRow, Span } from './grants.js';
import type { Permissions } from './permissions.js';
import type { Runs } from './runs.js';
import type { Stops } from './stops.js';

const NEVER = Number.POSITIVE_INFINITY;
const RUN_TABLES = ['runs', 'unstarted-runs'];
const STOP_TABLES = ['stopped-places', 'stopped-principals', 'stopped-principal-authors', 'grant-ends', 'holders'];

/** The shard's tables that each list is made from, for a process that has to fetch them. */
export const GRANT_TABLES: Record<GrantType, string[]> = {
  sanction: ['settings', 'sanctions', 'sanctions-patterns'],
  stop: [...STOP_TABLES, ...RUN_TABLES],
  claim: ['settings', 'claims', 'claims-patterns', ...RUN_TABLES],
};

interface GrantSources {
  settings: Settings;
  permissions: Permissions;
  stops: Stops;
  runs: Runs;
}

/** The grants of one type that are in force at `now`, or will come into force. */
export function listGrants(
  type: GrantType,
  now: number,
  { settings, permissions, stops, runs }: GrantSources,
): GrantRecord[] {
  if (type === 'stop') return [...stops.rows()].flatMap(([subject, spans]) => recordOf(subject, spans, now) ?? []);
  const filed = [...(type === 'claim' ? permissions.claims : permissions.sanctions).rows()].flatMap((row) => {
    const subject = { type, store: row.store, prefix: row.prefix, ...namedBy(row.holder) };
    return recordOf(subject, spansOfLiveHolder(row, runs), now) ?? [];
  });
  return [...configured(type, settings), ...filed];
}

/** A run's claims end with it, except those that were filed later, for its next start. */
function spansOfLiveHolder({ holder, spans }: GrantRow, runs: Runs): readonly Span[] {
  const { run } = namedBy(holder);
  const life = run === undefined ? undefined : runs.lifeAt(run, NEVER);
  if (!life) return spans;
  return spans.filter(({ from }) => (life.end === undefined ? from >= (life.claimsFrom ?? from) : from > life.end));
}

/** Of several records for one place and holder, the one that lasts longest gives the author and the end. */
function recordOf(subject: GrantSubject, spans: readonly Span[], now: number): GrantRecord | undefined {
  const open = spans.filter(({ from, until = NEVER, isEnded }) => !isEnded && Math.max(from, now) < until);
  if (open.length === 0) return undefined;
  const { author = null, until } = open.reduce((a, b) => ((b.until ?? NEVER) > (a.until ?? NEVER) ? b : a));
  const starts = [...new Set(open.flatMap(({ from, dated = from }) => [from, dated]))].sort((a, b) => a - b).map(toIso);
  const times = { since: starts[0] ?? null, until: until === undefined ? null : toIso(until), starts };
  return { ...subject, id: grantId(subject), holder: holderInWords(subject), author, ...times };
}

function configured(type: 'claim' | 'sanction', { stores }: Settings): GrantRecord[] {
  const subjects = Object.entries(stores).flatMap(([store, { claims, sanctions }]) =>
    ((type === 'claim' ? claims : sanctions) ?? []).flatMap((each) => subjectsOf({ type, time: 0, store, ...each })),
  );
  const forGood = { author: 'config', inConfig: true as const, since: null, until: null, starts: [] };
  const byId = new Map(subjects.map((subject) => [grantId(subject, true), subject]));
  return Array.from(byId, ([id, subject]) => ({ ...subject, id, holder: holderInWords(subject), ...forGood }));
}
