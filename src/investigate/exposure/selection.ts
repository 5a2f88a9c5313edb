import { UserError } from '../../../model/errors.js';
import { overlaps } from '../../archive/formats/time-window.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { windowOf } from '../../archive/query/window.js';
import { knownTimeOf, lifetimeOf, namesFor, type Roster, type RosterEntry } from './roster.js';

/** Chooses runs. A run must match each field that is given, and one of the names or groups. */
export interface RunSelection extends Partial<TimeWindow> {
  runs?: string[];
  groups?: string[];
  /** Each as `NAME=VALUE`. A run must have them all. */
  labels?: string[];
}

export function isSelective({ runs, groups, labels, from, to }: RunSelection): boolean {
  return Boolean(runs?.length || groups?.length || labels?.length) || (from ?? to) !== undefined;
}

function matcherOf({ groups = [], labels = [], from, to }: RunSelection): (entry: RosterEntry) => boolean {
  const wanted = labels.map((label) => {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(label) ?? [];
    if (name === undefined) throw new UserError(`${label}: expected a label as NAME=VALUE, such as model=m-1.`);
    return { name, value };
  });
  const window = windowOf({ from, to });
  return (entry) =>
    (groups.length === 0 || groups.some((group) => group === entry.group)) &&
    wanted.every(({ name, value }) => entry.labels?.[name] === value) &&
    overlaps(window, entry.start === undefined ? knownTimeOf(entry) : lifetimeOf(entry));
}

/** The chosen runs, and the names that stand for none. With no name, it chooses among the fleet. */
export function select({ entries }: Roster, selection: RunSelection): { chosen: RosterEntry[]; unheardOf: string[] } {
  const all = [...entries.values()];
  const matches = matcherOf(selection);
  if (!selection.runs?.length) {
    const fleet = all.filter(({ isOfFleet }) => isOfFleet);
    return { chosen: (fleet.length > 0 ? fleet : all).filter(matches), unheardOf: [] };
  }
  const named = new Map(selection.runs.map((name): [string, RosterEntry[]] => [name, []]));
  for (const entry of all.filter(matches)) for (const name of namesFor(entry)) named.get(name)?.push(entry);
  const chosen = [...named].flatMap(([name, found]) => {
    const exact = found.filter(({ run }) => run === name);
    return exact.length > 0 ? exact : found;
  });
  return { chosen: [...new Set(chosen)], unheardOf: [...named.keys()].filter((name) => !named.get(name)?.length) };
}

/** The time before which none of the chosen runs can have acted, as far as the control feed alone shows. */
export function earliestStart(roster: Roster, selection: RunSelection): number | undefined {
  const { chosen, unheardOf } = select(roster, selection);
  const isByFeed = Boolean(selection.runs?.length || selection.groups?.length || selection.labels?.length);
  if (unheardOf.length > 0 || (!isByFeed && selection.from === undefined)) return undefined;
  const starts = chosen.map(({ start }) => start ?? Number.NEGATIVE_INFINITY);
  const earliest = starts.reduce((a, b) => Math.min(a, b), selection.from ?? Number.POSITIVE_INFINITY);
  return Number.isFinite(earliest) ? earliest : undefined;
}
