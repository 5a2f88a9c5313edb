import type { Act } from '../../../../model/act.js';
import { UserError } from '../../../../model/errors.js';
import type { Event } from '../../../../model/event.js';
import { asFolder } from '../../../../model/path.js';
import { findByShortId } from '../../../../model/short-id.js';
import { HOUR_MS, parseIso } from '../../../../model/time.js';
import { counted, listed } from '../../../../model/wording.js';
import type { ArchivedVerdicts, History, LoggedEvent, TimeWindow } from '../history.js';
import { type PlaceFilter, parsePlace } from '../place-filter.js';

/** How far back the detectors that count within a window look by default. */
const BEFORE_MS = 6 * HOUR_MS;
/** Long enough to see whether anyone picked the trace up. */
const AFTER_MS = HOUR_MS;

/** The event or place that `spoor explain` was asked about. */
export interface ExplainSubject {
  store: string;
  prefix: string;
  window: TimeWindow;
  event?: LoggedEvent;
  /** Remarks on how the subject was chosen, if that is not obvious. */
  notes: string[];
}

type GivenEnds = Partial<TimeWindow>;

function around(time: number, given: GivenEnds): TimeWindow {
  return { from: time - BEFORE_MS, to: time + AFTER_MS, ...given };
}

export function isSameEvent(a: Event, b: Event): boolean {
  return a.line === b.line && a.time === b.time && a.source === b.source && a.path === b.path && a.op === b.op;
}

async function eventSubject(history: History, source: string, line: number, given: GivenEnds): Promise<ExplainSubject> {
  const found: { event?: LoggedEvent; count: number } = { count: 0 };
  await history.events({ ...given, line }, (event) => {
    if (event.source !== source && !event.source.endsWith(`/${source}`)) return;
    if (found.event?.time !== event.time) found.count++;
    if (event.time > (found.event?.time ?? Number.NEGATIVE_INFINITY)) found.event = event;
  });
  const { event, count } = found;
  if (!event)
    throw new UserError(`no archived event is from line ${line} of ${source}. spoor events shows each one's place.`);
  let judged: Act | undefined;
  await history.acts({ from: event.time, to: event.time }, (act) => {
    if (isSameEvent(act.event, event)) judged = act;
    return judged === undefined;
  });
  const ambiguity = `${counted(count, 'record')} have had that line. This is the latest; --from and --to pick another.`;
  const prefix = judged?.surface ?? asFolder(event.path);
  return { store: event.store, prefix, window: around(event.time, given), event, notes: count > 1 ? [ambiguity] : [] };
}

async function placeSubject(history: History, place: PlaceFilter, given: GivenEnds): Promise<ExplainSubject> {
  const latest = new Map<string, number>();
  await history.events({ ...given, places: [place] }, ({ store, time }) => {
    latest.set(store, Math.max(time, latest.get(store) ?? time));
  });
  const [first, second] = latest;
  const named = `${place.store === undefined ? '' : `${place.store}:`}${place.prefix}`;
  if (!first) throw new UserError(`no archived event is at ${named}, so no detector has seen it`);
  if (second)
    throw new UserError(`${named} is in ${listed([...latest.keys()])}; name one, as in ${first[0]}:${place.prefix}`);
  const [store, to] = first;
  return { store, prefix: place.prefix, window: { from: to - BEFORE_MS, to, ...given }, notes: [] };
}

/** Reads `SOURCE:LINE`, `[STORE:]/PATH`, or the id of a surface or finding. Throws a UserError. */
export async function resolveSubject(
  text: string,
  history: History,
  verdicts: ArchivedVerdicts,
  given: GivenEnds,
): Promise<ExplainSubject> {
  const [, source, line] = /^(.+):(\d{1,15})$/s.exec(text) ?? [];
  const place = parsePlace(text);
  if (source !== undefined) {
    // A path may end in a colon and digits too.
    const asEvent = eventSubject(history, source, Number(line), given);
    return place
      ? asEvent.catch((error) => placeSubject(history, place, given).catch(() => Promise.reject(error)))
      : asEvent;
  }
  if (place) return placeSubject(history, place, given);

  const found = findByShortId(text, ['fnd', 'sur'], [...verdicts.findings, ...verdicts.surfaces]);
  if (found?.type === 'finding') {
    return { store: found.store, prefix: found.prefix, window: around(parseIso(found.raisedAt), given), notes: [] };
  }
  if (found) return placeSubject(history, found, given);
  throw new UserError(
    `${text} is no event (SOURCE:LINE), no place (STORE:/PATH), and no surface or finding in the archive`,
  );
}
