import type { Op } from '../../../model/event.js';
import { fingerprint } from '../../../model/secrets.js';
import { toIso } from '../../../model/time.js';
import { counted } from '../../../model/wording.js';
import type { ProbeResult } from '../../access/probe/probe.js';
import { surfaceId } from '../../engine/ids.js';
import { type Credential, credentialOf } from '../credential.js';
import type { InvestigationContext } from '../replay-acts.js';
import { isStanding, type TraceRecord, traceRecord } from '../tracked-trace.js';
import { type OutsideFolder, wasRefusedSince } from './outside-activity.js';
import type { Ability, SurfaceAudit } from './surface-audit.js';

// What `spoor teardown --json` prints. Fields are only ever added.

export interface AbilityRecord extends Credential {
  op: Op;
  uses: number;
  workedAt: string;
  /** `refused` comes from the log, and `closed` from the probe. */
  state: 'open' | 'refused' | 'closed';
  refusedAt?: string;
}

export interface SisterRecord {
  id: string;
  store: string;
  prefix: string;
  /** Only `open` counts against the teardown. */
  state: 'open' | 'refused' | 'stopped' | 'allowed' | 'ended' | 'unshared';
  suspect: boolean;
  actors: string[];
  verbs: Op[];
  lastAt: string;
}

export interface TeardownResult {
  surface: { id: string; store: string; prefix: string };
  stoppedAt: string | null;
  /** The time of the store's newest event. */
  asOf: string | null;
  /** How many events were on the surface, and how many of any place did not fit in memory. */
  events: number;
  dropped: number;
  /** True if nothing is open and nothing is unknown. */
  held: boolean;
  open: string[];
  traces: { left: number; removed: number; removedWithFolder: number; missing: number; standing: TraceRecord[] };
  abilities: AbilityRecord[];
  sisters: SisterRecord[];
  /** The first of `probes`. */
  probe?: ProbeResult;
  /** One for each credential that was tried. */
  probes?: ProbeResult[];
  gaps: string[];
}

export interface TeardownContext extends InvestigationContext {
  /** False if no archive was read, so that the probe is the only evidence. */
  hasLogs: boolean;
  /** Traces from before this time were removed in a way that the log does not show. */
  wipedAt?: number;
}

export function assessTeardown(audit: SurfaceAudit, context: TeardownContext): TeardownResult {
  const { control, wipedAt = 0, gaps, hasLogs } = context;
  const { traces, surface, asOf, events, dropped } = audit;
  const stoppedAt = control.placeStoppedAt(surface.store, surface.prefix);
  const standing = traces.filter((each) => isStanding(each) && each.event.time > wipedAt).map(traceRecord);
  const missing = traces.filter(({ ended, isMissing }) => !ended && isMissing).length;
  const abilities = [...audit.abilities.values()].map(abilityRecord);
  const sisters = [...audit.outside.folders.values()]
    .flatMap((folder) => sisterRecord(folder, audit, context) ?? [])
    .sort((a, b) => urgencyOf(b) - urgencyOf(a) || b.actors.length - a.actors.length);

  const found = {
    surface: { id: surfaceId(surface.store, surface.prefix), ...surface },
    stoppedAt: stoppedAt === undefined ? null : toIso(stoppedAt),
    asOf: asOf === undefined ? null : toIso(asOf),
    events,
    dropped,
    traces: {
      left: traces.length,
      removed: traces.length - standing.length - missing,
      removedWithFolder: traces.filter(({ ended }) => ended?.withFolder).length,
      missing,
      standing,
    },
    abilities,
    sisters,
    gaps,
  };
  return withVerdict(found, hasLogs);
}

/** Adds what probes found. Each overrides the log only for the credential that it used. */
export function withProbes(result: TeardownResult, probes: ProbeResult[], hasLogs: boolean): TeardownResult {
  const abilities = result.abilities.map((ability) => {
    const ways = probes.filter((probe) => isProbedAs(ability, probe)).flatMap(({ ways }) => ways);
    const states = ways.filter(({ op }) => op === ability.op).map(({ state }) => state);
    // One account may have two credentials, of which one was revoked.
    const state = (['open', 'inconclusive', 'closed'] as const).find((worst) => states.includes(worst));
    return state === undefined || state === 'inconclusive' ? ability : { ...ability, state };
  });
  return withVerdict({ ...result, abilities, probe: probes[0], probes }, hasLogs);
}

function withVerdict(found: Omit<TeardownResult, 'held' | 'open'>, hasLogs: boolean): TeardownResult {
  const { stoppedAt, events, dropped, traces, abilities, sisters, probes = [], gaps } = found;
  const ways = probes.flatMap((probe) => probe.ways);
  const count = (items: readonly { state: string }[], state = 'open'): number =>
    items.filter((item) => item.state === state).length;
  const some = (number: number, thing: string, what: string): string[] =>
    number > 0 ? [`${counted(number, thing)} ${what}`] : [];
  const open = [
    ...(hasLogs && stoppedAt === null ? ['no stop on record'] : []),
    ...(hasLogs && events === 0 ? ['no event on record here, so nothing is known'] : []),
    ...some(traces.standing.length, 'trace', 'not deleted'),
    ...some(count(abilities), 'way', 'to write that worked, with no refusal since'),
    ...some(count(sisters), 'sister surface', 'open to the same actors'),
    ...some(count(ways), 'way', 'that the probe found open'),
    ...some(count(ways, 'inconclusive'), 'way', 'that the probe could not settle'),
    ...some(probes.flatMap(({ leftBehind }) => leftBehind).length, 'thing', 'that the probe could not remove'),
    ...some(gaps.length, 'gap', 'in the archive'),
    ...some(dropped, 'event', 'left out for lack of memory; narrow the window with --from'),
  ];
  return { ...found, held: open.length === 0, open };
}

const urgencyOf = ({ state, suspect }: SisterRecord): number => 2 * Number(state === 'open') + Number(suspect);

function abilityRecord({ worked, uses, refusedAt }: Ability): AbilityRecord {
  return {
    op: worked.op,
    ...credentialOf(worked),
    uses,
    workedAt: toIso(worked.time),
    state: refusedAt === undefined ? 'open' : 'refused',
    refusedAt: refusedAt === undefined ? undefined : toIso(refusedAt),
  };
}

function isProbedAs({ principal, credential }: Credential, { anonymous, account }: ProbeResult): boolean {
  if (anonymous) return principal === undefined && credential === undefined;
  return account !== undefined && (principal === account || credential === fingerprint(account));
}

function sisterRecord(
  folder: OutsideFolder,
  audit: SurfaceAudit,
  { control, graceMs }: TeardownContext,
): SisterRecord | undefined {
  const { store, prefix, isShared, isSuspect } = folder;
  const writes = [...folder.writes.values()].filter(({ actor }) => audit.participants.has(actor.id));
  if (writes.length === 0) return undefined;
  const lastAt = writes.reduce((latest, { event }) => Math.max(latest, event.time), 0);

  function stateOf(): SisterRecord['state'] {
    const unrefused = writes.filter((write) => !wasRefusedSince(folder, write));
    if (unrefused.length === 0) return 'refused';
    if ((control.placeStoppedAt(store, prefix) ?? 0) >= lastAt) return 'stopped';
    if (control.isSanctionedForAll(store, prefix, audit.asOf ?? lastAt)) return 'allowed';
    // A suspect folder stays open even if its writers have ended or held claims, because a board outlives its runs.
    if (isSuspect) return 'open';
    const stray = unrefused.filter(({ isAllowed }) => !isAllowed);
    if (stray.length === 0) return 'allowed';
    if (!isShared) return 'unshared';
    const states = stray.map(({ actor }) => control.livenessOf(actor, audit.participants.get(actor.id) ?? 0, graceMs));
    return states.some((state) => state === 'alive' || state === 'unknown') ? 'open' : 'ended';
  }

  return {
    id: surfaceId(store, prefix),
    store,
    prefix,
    state: stateOf(),
    suspect: isSuspect,
    actors: [...new Set(writes.map(({ actor }) => actor.id))],
    verbs: [...new Set(writes.map(({ event }) => event.op))],
    lastAt: toIso(lastAt),
  };
}
