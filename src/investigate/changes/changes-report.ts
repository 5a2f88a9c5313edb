import type { Changes, EndingSanction } from '../../../model/changes.js';
import { UserError } from '../../../model/errors.js';
import { ellipsize } from '../../../model/escape.js';
import { touchesPlace } from '../../../model/grant.js';
import type { Period } from '../../../model/period.js';
import type { WayChange } from '../../../model/probe-report.js';
import { rankOf } from '../../../model/severity.js';
import { DAY_MS, parseIso, toIso } from '../../../model/time.js';
import { counted, listed } from '../../../model/wording.js';
import type { History, TimeWindow } from '../../archive/query/history.js';
import { openPeriodReader, type PeriodActivity, type PeriodRequest } from '../../archive/query/period/read-period.js';
import { isWithin } from '../../archive/query/window.js';
import { blindSpotChanges } from './blind-spots.js';
import type { DaemonFacts } from './daemon-facts.js';
import { newSurfaces } from './new-surfaces.js';
import { newWriters } from './new-writers.js';

export const DEFAULT_LIMIT = 20;
export const MAX_LIMIT = 1000;
const WEEK_MS = 7 * DAY_MS;
const MAX_TEXT_CHARS = 400;
const MAX_GAPS = 50;
/** Beyond the soonest this many, the writes under a sanction are not counted. */
const MAX_COUNTED_SANCTIONS = 1000;
/** While one of these is open, the archive lacks records, or will have them only later. */
const LOSSES = ['silent', 'backlog', 'unparsed', 'unreadable', 'blind', 'uncollected', 'stalled'];

export interface ChangesRequest extends PeriodRequest, DaemonFacts {
  earlierFrom?: number;
  earlierTo?: number;
  /** The most items in each list. */
  limit?: number;
}

/** By default the last week, and as long a time right before it. */
function windowsOf(request: ChangesRequest, span: TimeWindow): [earlier: TimeWindow, later: TimeWindow] {
  const { to = request.now ?? span.to, from = to - WEEK_MS + 1 } = request;
  if (from > to) throw new UserError(`the period would begin at ${toIso(from)}, after its end at ${toIso(to)}.`);
  const { earlierFrom } = request;
  const { earlierTo = Math.min(from - 1, (earlierFrom ?? from) + to - from) } = request;
  const earlier = { from: earlierFrom ?? earlierTo - (to - from), to: earlierTo };
  if (earlier.from > earlier.to || earlier.to >= from)
    throw new UserError(`the earlier period must begin before it ends, and end before ${toIso(from)}.`);
  if (Number.isNaN(new Date(earlier.from).getTime())) throw new UserError('the period is too long.');
  return [earlier, { from, to }];
}

/** Those in use come first, since their writers will raise alerts once they end. */
function endingSanctions({ sanctions, folders }: PeriodActivity, { from, to }: TimeWindow): EndingSanction[] {
  const horizon = to + Math.max(WEEK_MS, to - from);
  const used = folders.filter(({ sanctioned }) => sanctioned > 0);
  return sanctions
    .filter(({ since, until }) => until !== null && parseIso(until) <= horizon && parseIso(since ?? until) <= to)
    .sort((a, b) => String(a.until).localeCompare(String(b.until)))
    .map((grant, index): EndingSanction => {
      const { id, holder, author, store = '', prefix = '/', until } = grant;
      const covered = index < MAX_COUNTED_SANCTIONS ? used.filter((folder) => isUnder(grant, folder)) : [];
      const writes = covered.reduce((sum, { sanctioned }) => sum + sanctioned, 0);
      return { id, store, prefix, holder, author, until: until as string, writes };
    })
    .sort((a, b) => Number(b.writes > 0) - Number(a.writes > 0));
}

/** A folder above the sanction's touches it too, and its writes may be another sanction's. */
function isUnder(grant: PeriodActivity['sanctions'][number], folder: { store: string; prefix: string }): boolean {
  const depthOf = (prefix = '/'): number => prefix.split('/').length;
  return folder.store === grant.store && depthOf(folder.prefix) >= depthOf(grant.prefix) && touchesPlace(grant, folder);
}

function urgencyOf({ change, accepted, tornDown }: WayChange): number {
  return change === 'closed' ? 0 : 1 + Number(!accepted) + 2 * Number(tornDown !== undefined);
}

/** A store that should have been probed and was not is a gap. One that is never probed only gets a note. */
function wayDoubts(
  { ways, probed = [] }: DaemonFacts,
  stores: string[],
  { from }: TimeWindow,
): Record<'gaps' | 'notes', string[]> {
  const settled = (ways?.lastProbes ?? []).filter(({ at, failure }) => parseIso(at) >= from && failure === undefined);
  const unknown = [...new Set([...probed, ...stores])].filter((name) => settled.every(({ store }) => store !== name));
  const why = ways
    ? 'no probe has settled them since the period began'
    : 'only a running daemon has the results of probes';
  const sentences = (names: string[]): string[] =>
    names.length > 0 ? [`The ways of ${listed(names, 6)} are not known: ${why}.`] : [];
  return {
    gaps: sentences(unknown.filter((store) => probed.includes(store))),
    notes: sentences(unknown.filter((store) => !probed.includes(store))),
  };
}

type Lists = Omit<Changes, 'type' | 'verdict' | 'summary' | 'period' | 'earlier' | 'notes'>;
type AllItems = { [Name in keyof Lists]: Lists[Name]['items'] };

function verdictOf(all: AllItems, hasGaps: Record<'later' | 'earlier', boolean>): Pick<Changes, 'verdict' | 'summary'> {
  const count = <Item extends { change: string }>(items: Item[], change: Item['change']): number =>
    items.filter((item) => item.change === change).length;
  const counts: [number, string, string][] = [
    [all.incidents.length, 'new incident', 'new incidents'],
    [all.surfaces.length, 'new surface', 'new surfaces'],
    [all.writers.length, 'place with new writers or verbs', 'places with new writers or verbs'],
    [count(all.ways, 'opened'), 'way opened', 'ways opened'],
    [count(all.ways, 'closed'), 'way closed', 'ways closed'],
    [all.sanctions.length, 'sanction about to end', 'sanctions about to end'],
    [count(all.blindSpots, 'new'), 'new blind spot', 'new blind spots'],
    [count(all.blindSpots, 'ended'), 'blind spot ended', 'blind spots ended'],
  ];
  const found = counts.filter(([number]) => number > 0).map((each) => counted(...each));
  const isPartial = hasGaps.later || hasGaps.earlier;
  if (found.length > 0) {
    const doubts = [hasGaps.later && 'more may have changed', hasGaps.earlier && 'some of this may be older'];
    const doubt = isPartial ? ` The record has gaps, so ${doubts.filter(Boolean).join(', and ')}.` : '';
    return { verdict: 'changed', summary: `${listed(found, found.length)}.${doubt}` };
  }
  if (isPartial) return { verdict: 'unknown', summary: 'The record has gaps, so it is not known what changed.' };
  const standing = count(all.blindSpots, 'standing');
  const blind = standing > 0 ? `, with ${counted(standing, 'blind spot')} as before` : '';
  return { verdict: 'unchanged', summary: `No change shows in the logs${blind}.` };
}

function withFewGaps({ gaps, ...period }: Period): Period {
  const more = gaps.length > MAX_GAPS ? [`And ${counted(gaps.length - MAX_GAPS, 'more gap')}.`] : [];
  return { ...period, gaps: [...gaps.slice(0, MAX_GAPS), ...more] };
}

/** Names come from logs and may be very long, and the report must fit in a message. */
function shortened<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_key, each) =>
    typeof each === 'string' ? ellipsize(each, MAX_TEXT_CHARS) : each,
  );
}

/** What is new in a period, compared with an earlier one. It replays both. */
export async function changesReport(history: History, request: ChangesRequest): Promise<Changes> {
  const { span, read } = await openPeriodReader(history, request);
  const [earlierWindow, window] = windowsOf(request, span);
  const earlier = await read(earlierWindow);
  const later = await read(window);
  const all: AllItems = {
    incidents: later.incidents
      .flatMap(({ id, title, severity, alertedAt, mergedInto }) =>
        alertedAt !== null && !mergedInto && isWithin(window, parseIso(alertedAt))
          ? { id, title, severity, alertedAt }
          : [],
      )
      .sort((a, b) => rankOf(b.severity) - rankOf(a.severity)),
    ...newSurfaces(earlier, later),
    writers: newWriters(earlier, later),
    ways: (request.ways?.changes ?? [])
      .filter(({ at }) => isWithin(window, parseIso(at)))
      .sort((a, b) => urgencyOf(b) - urgencyOf(a) || b.at.localeCompare(a.at)),
    sanctions: endingSanctions(later, window),
    blindSpots: blindSpotChanges(earlier.stores, later.stores),
  };

  const doubts = wayDoubts(
    request,
    later.stores.map(({ store }) => store),
    window,
  );
  const losses = (request.problems ?? []).filter(
    ({ problem, since }) => LOSSES.includes(problem) && parseIso(since) <= window.to,
  );
  const period = {
    ...later.period,
    gaps: [...later.period.gaps, ...losses.map(({ summary }) => summary), ...doubts.gaps],
  };
  const { limit = DEFAULT_LIMIT } = request;
  const lists = Object.entries(all).map(([name, items]) => [
    name,
    { total: items.length, items: items.slice(0, limit) },
  ]);
  return shortened({
    type: 'changes',
    ...verdictOf(all, { later: period.gaps.length > 0, earlier: earlier.period.gaps.length > 0 }),
    period: withFewGaps(period),
    earlier: withFewGaps(earlier.period),
    notes: doubts.notes,
    ...(Object.fromEntries(lists) as Lists),
  });
}
