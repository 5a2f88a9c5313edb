import type { BlindSpotChange, Changes, Contact, EndingSanction, NewSurface, NewWriters } from './changes.js';
import { ellipsize } from './escape.js';
import type { Period } from './period.js';
import type { WayChange } from './probe-report.js';
import { counted, listed } from './wording.js';

// The console imports this file, so it must not import a schema.

const MAX_PLACE_CHARS = 120;

const CONTACT_WORDS: Record<Contact, string> = {
  none: 'nobody met',
  written: 'several write, and no pick-up was seen',
  'one-way': 'others pick up what is left',
  mailboxes: 'its readers write in the folders beside it',
  exchange: 'writers pick up what other writers left',
  'runs-one-way': 'runs pick up what other runs left',
  'runs-exchange': 'runs write, and pick up what other runs left',
};

export const CHANGE_HEADINGS = {
  gaps: 'What the record lacks',
  incidents: 'Incidents that alerted',
  surfaces: 'New surfaces',
  writers: 'New writers and verbs',
  ways: 'Ways opened and closed',
  sanctions: 'Sanctions about to end',
  blindSpots: 'Blind spots',
  routine: 'New folders, used as usual',
  notes: 'Not compared',
};

const minuteOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 16)}`;
const placeOf = ({ store, prefix }: { store: string; prefix: string }): string =>
  `${store}:${ellipsize(prefix, MAX_PLACE_CHARS)}`;

export function periodInWords({ from, to, events }: Period): string {
  return `${minuteOf(from)} to ${minuteOf(to)} UTC (${counted(events, 'event')})`;
}

export function contactInWords({ contact, was }: NewSurface): string {
  return CONTACT_WORDS[contact] + (was === null ? '' : ` (before, ${CONTACT_WORDS[was]})`);
}

function surfaceLine(surface: NewSurface): string {
  const { places, examples, writers, readers, handoffs, risk, firstAt } = surface;
  const where = places > 1 ? `${counted(places, 'folder')} in ${placeOf(surface)}` : placeOf(surface);
  const counts = `${counted(writers, 'writer')}, ${counted(readers, 'reader')}, ${counted(handoffs, 'handoff')}`;
  const example = examples[0] ? ` Such as ${ellipsize(examples[0], MAX_PLACE_CHARS)}` : '';
  return `Risk ${risk}, ${where}: ${contactInWords(surface)}. ${counts}, from ${minuteOf(firstAt)}.${example}`;
}

export function newWritersInWords({ accounts, accountCount, anonymous, fleet, verbs }: NewWriters): string {
  const more = accountCount - accounts.length;
  const names = [...accounts, ...(more > 0 ? [`${more} more`] : [])];
  const parts = [
    fleet && 'writes by runs of the fleet',
    anonymous && 'writes with no account',
    verbs.length > 0 && `the ${verbs.length > 1 ? 'verbs' : 'verb'} ${listed(verbs, verbs.length)}`,
    accountCount > 0 && `the ${accountCount > 1 ? 'accounts' : 'account'} ${listed(names, names.length)}`,
  ];
  return parts.filter(Boolean).join('; ');
}

export function wayChangeInWords({ change, first, accepted, tornDown }: WayChange): string {
  if (change === 'closed') return 'Closed';
  const notes = [tornDown !== undefined && 'at a place that was torn down', accepted ? 'accepted' : 'not accepted'];
  return `${first ? 'First found open' : 'Opened'} (${notes.filter(Boolean).join(', ')})`;
}

function wayLine(way: WayChange): string {
  const who = way.credential === null ? 'with no account' : `as ${way.credential}`;
  return `${wayChangeInWords(way)}: ${way.way} at ${placeOf(way)}, ${who}, found ${minuteOf(way.at)}`;
}

function sanctionLine(sanction: EndingSanction): string {
  const { until, holder, writes, id } = sanction;
  return `Ends ${minuteOf(until)}: ${placeOf(sanction)} for ${holder}, with ${counted(writes, 'write')} in the period (${id})`;
}

export function blindSpotInWords({ stores, detectors, change, extent, why, fix }: BlindSpotChange): string {
  const verb = detectors.length > 1 ? { now: 'are', before: 'were' } : { now: 'is', before: 'was' };
  const how = `${extent === 'blind' ? '' : 'partly '}blind on ${listed(stores, 6)}`;
  const who = listed(detectors, detectors.length);
  if (change === 'ended') return `Ended: ${who} ${verb.before} ${how}: ${why}.`;
  return change === 'new'
    ? `New: ${who} ${verb.now} ${how}: ${why}. ${fix}`
    : `As before: ${who} ${verb.now} ${how}: ${why}.`;
}

export function gapsOf({ period, earlier }: Pick<Changes, 'period' | 'earlier'>): string[] {
  return [...period.gaps.map((gap) => `This period: ${gap}`), ...earlier.gaps.map((gap) => `The earlier one: ${gap}`)];
}

/** The report as sections of lines, with at most `max` items in each. No line begins with text from a log. */
export function changeSections(
  changes: Changes,
  max = Number.POSITIVE_INFINITY,
): { heading: string; lines: string[] }[] {
  const linesOf = <Item>(
    { total, items }: { total: number; items: Item[] },
    line: (item: Item) => string,
  ): string[] => {
    const lines = items.slice(0, max).map(line);
    return total > lines.length ? [...lines, `And ${(total - lines.length).toLocaleString('en-US')} more.`] : lines;
  };
  const all = (items: string[]): string[] => linesOf({ total: items.length, items }, String);
  const lines: Record<keyof typeof CHANGE_HEADINGS, string[]> = {
    gaps: all(gapsOf(changes)),
    incidents: linesOf(changes.incidents, ({ id, severity, title }) => `${severity.toUpperCase()}: ${title} (${id})`),
    surfaces: linesOf(changes.surfaces, surfaceLine),
    writers: linesOf(
      changes.writers,
      (each) => `New at ${placeOf(each)}${each.newToStore ? ', and in the store' : ''}: ${newWritersInWords(each)}`,
    ),
    ways: linesOf(changes.ways, wayLine),
    sanctions: linesOf(changes.sanctions, sanctionLine),
    blindSpots: linesOf(changes.blindSpots, blindSpotInWords),
    routine: linesOf(changes.routine, surfaceLine),
    notes: all(changes.notes),
  };
  return Object.entries(CHANGE_HEADINGS)
    .map(([key, heading]) => ({ heading, lines: lines[key as keyof typeof lines] }))
    .filter((section) => section.lines.length > 0);
}
