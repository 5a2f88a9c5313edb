import { CONTACTS, type Contact, type NewSurface } from '../../../model/changes.js';
import { type Finding, jointSeverity } from '../../../model/finding.js';
import { commonFolder, nameOf, parentOf } from '../../../model/path.js';
import { isAtLeast } from '../../../model/severity.js';
import { keyOf } from '../../../model/state.js';
import { parseIso, toIso } from '../../../model/time.js';
import { narrowFolderOf, type PeriodFolder, sumOf } from '../../archive/query/period/folder-tally.js';
import type { PeriodActivity } from '../../archive/query/period/read-period.js';
import { riskOf } from '../../engine/inventory/risk.js';
import { hasPlaceName } from '../../engine/shard/places.js';
import { estimateDistinct } from '../../engine/shard/stats/distinct.js';
import { groupBy } from '../../util/group-by.js';

/** More alike folders than this in one parent are listed as one item. */
const MAX_APART = 3;
/** A use is routine if at least this many folders had it before, and at least this share of today's number. */
const PRECEDENTS = { min: 3, minForExchange: 9, share: 0.1 };
/** A folder with over this many times the actors of its kind's largest is not like them. */
const OUTLIER_FACTOR = 2;
/** Added to the risk for the order, so that closer contact counts, and findings count more. */
const POINTS_PER_LEVEL = 5;
const MAX_EXAMPLES = 3;

/** A folder that only one period used, with all below it; or a single folder that both used. */
interface Place {
  /** The topmost folder that it stands for. */
  top: string;
  folders: PeriodFolder[];
  sum: PeriodFolder;
  contact: Contact;
  was: Contact | null;
}

const levelOf = (contact: Contact | null): number => CONTACTS.indexOf(contact ?? 'none');
const keyOfFolder = ({ store, prefix }: { store: string; prefix: string }): string => keyOf(store, prefix);
const actorsOf = ({ sum }: Place): number => estimateDistinct(sum.writers) + estimateDistinct(sum.readers);

/** Folders in one parent are compared with each other, those with a digit in their names apart from the rest. */
const familyOf = ({ top, sum }: Place): string => keyOf(sum.store, parentOf(top), String(/\d/.test(nameOf(top))));

function contactOf({ writers, readers, handoffs, fleetHandoffs }: PeriodFolder): Contact {
  if (handoffs === 0) return writers.length > 1 ? 'written' : 'none';
  const wrote = new Set(writers);
  const contact = readers.some((reader) => wrote.has(reader)) ? 'exchange' : 'one-way';
  return fleetHandoffs > 0 ? `runs-${contact}` : contact;
}

/** The keys of the folders that were used, and of all above them. */
function usedFolders(folders: readonly PeriodFolder[]): Set<string> {
  const used = new Set<string>();
  for (const { store, prefix } of folders) {
    for (let folder = prefix; !used.has(keyOf(store, folder)); folder = parentOf(folder))
      used.add(keyOf(store, folder));
  }
  return used;
}

/** Gathers a period's folders under the topmost folder that the other period did not use. A store is never one place. */
function placesOf(folders: readonly PeriodFolder[], other: readonly PeriodFolder[]): Place[] {
  const used = usedFolders(other);
  const topOf = ({ store, prefix }: PeriodFolder): string => {
    let top = prefix;
    while (parentOf(top) !== '/' && !used.has(keyOf(store, parentOf(top)))) top = parentOf(top);
    return top;
  };
  const others = new Map(other.map((folder) => [keyOfFolder(folder), folder]));
  const places = Array.from(
    groupBy(folders, (each) => keyOf(each.store, topOf(each))),
    ([key, parts]): Place => {
      const [first] = parts;
      const sum = parts.length > 1 ? sumOf(commonFolder(parts.map(({ prefix }) => prefix)), parts) : first;
      const before = others.get(key);
      return {
        top: topOf(first),
        folders: parts,
        sum,
        contact: contactOf(sum),
        was: before ? contactOf(before) : null,
      };
    },
  );
  // Mailboxes: each folder is used one way, but its readers write in those beside it.
  for (const family of groupBy(places, familyOf).values()) {
    const wrote = new Set(family.flatMap(({ sum }) => sum.writers));
    for (const place of family) {
      const isMailbox =
        place.was === null && place.contact === 'one-way' && place.sum.readers.some((each) => wrote.has(each));
      if (isMailbox) place.contact = 'mailboxes';
    }
  }
  return places;
}

/** By family, the earlier places that show what comes and goes there. A lasting folder with a name is no precedent. */
function precedentsOf(earlier: PeriodActivity, later: PeriodActivity): Map<string, Place[]> {
  const places = placesOf(earlier.folders, later.folders);
  return groupBy(
    places.filter(({ was, top }) => was === null || !hasPlaceName(top)),
    familyOf,
  );
}

function findingsByFolder({ findings, period }: PeriodActivity): Map<string, Finding[]> {
  const pairs = findings.flatMap((finding) => {
    const own = finding.witnesses.filter(({ event }) => event.time >= parseIso(period.from));
    const keys = own.map(({ event, folder }) => keyOf(event.store, narrowFolderOf(event, folder)));
    return Array.from(new Set(keys), (key) => ({ key, finding }));
  });
  const grouped = groupBy(pairs, ({ key }) => key);
  return new Map(Array.from(grouped, ([key, list]) => [key, list.map(({ finding }) => finding)]));
}

/** The size that nine in ten of these places do not exceed. */
function usualActors(places: readonly Place[]): number {
  return places.map(actorsOf).sort((a, b) => a - b)[Math.floor((places.length - 1) * 0.9)] ?? 0;
}

const byUrgency = (a: NewSurface, b: NewSurface): number =>
  b.risk + POINTS_PER_LEVEL * levelOf(b.contact) - (a.risk + POINTS_PER_LEVEL * levelOf(a.contact)) ||
  b.handoffs - a.handoffs ||
  keyOfFolder(a).localeCompare(keyOfFolder(b));

/**
 * The places where actors met in the later period, and did not, or less closely, in the earlier. Those that only repeat
 * what many folders beside them did before, as when each run makes its own, are `routine`.
 */
export function newSurfaces(
  earlier: PeriodActivity,
  later: PeriodActivity,
): Record<'surfaces' | 'routine', NewSurface[]> {
  const precedents = precedentsOf(earlier, later);
  const findingsIn = findingsByFolder(later);
  const severityOf = (places: readonly Place[]): ReturnType<typeof jointSeverity> => {
    const found = places.flatMap(({ folders }) => folders.flatMap((each) => findingsIn.get(keyOfFolder(each)) ?? []));
    return jointSeverity([...new Set(found)], parseIso(later.period.to));
  };
  const isSuspect = (place: Place): boolean => isAtLeast(severityOf([place]) ?? 'info', 'medium');

  function recordOf(places: readonly Place[]): NewSurface {
    const [first] = places as [Place];
    const sum =
      places.length > 1
        ? sumOf(
            parentOf(first.top),
            places.map((each) => each.sum),
          )
        : first.sum;
    const closest = places
      .flatMap(({ folders }) => folders.map((folder) => ({ folder, level: levelOf(contactOf(folder)) })))
      .sort((a, b) => b.level - a.level || b.folder.handoffs - a.folder.handoffs);
    const { store, prefix, handoffs } = sum;
    const { risk, reasons } = riskOf(sum, severityOf(places));
    return {
      ...{ store, prefix, places: places.length },
      examples: closest.length > 1 ? closest.slice(0, MAX_EXAMPLES).map(({ folder }) => folder.prefix) : [],
      contact: first.contact,
      was: places.every(({ was }) => was === first.was) ? first.was : null,
      firstAt: toIso(sum.firstAt),
      ...{ writers: estimateDistinct(sum.writers), readers: estimateDistinct(sum.readers), handoffs },
      ...{ risk, reasons },
    };
  }
  const recordsOf = (places: Place[]): NewSurface[] =>
    places.length > MAX_APART ? [recordOf(places)] : places.map((place) => recordOf([place]));

  const risen = placesOf(later.folders, earlier.folders).filter(({ contact, was }) => levelOf(contact) > levelOf(was));
  const kinds = groupBy(risen, (place) => keyOf(familyOf(place), place.contact, String(isSuspect(place))));
  const [surfaces, routine] = [[] as NewSurface[], [] as NewSurface[]];
  for (const alike of kinds.values()) {
    const [first] = alike;
    const before = (precedents.get(familyOf(first)) ?? []).filter(
      ({ contact }) => levelOf(contact) >= levelOf(first.contact),
    );
    const needed = levelOf(first.contact) > levelOf('one-way') ? PRECEDENTS.minForExchange : PRECEDENTS.min;
    const isRoutine = !isSuspect(first) && before.length >= Math.max(needed, alike.length * PRECEDENTS.share);
    const largest = isRoutine ? before.reduce((most, each) => Math.max(most, actorsOf(each)), 0) : usualActors(alike);
    const isLarge = (place: Place): boolean => actorsOf(place) > OUTLIER_FACTOR * largest;
    const [large, usual] = [alike.filter(isLarge), alike.filter((place) => !isLarge(place))];
    surfaces.push(...recordsOf(large), ...(isRoutine ? [] : recordsOf(usual)));
    if (isRoutine && usual.length > 0) routine.push(recordOf(usual));
  }
  return { surfaces: surfaces.sort(byUrgency), routine: routine.sort(byUrgency) };
}
