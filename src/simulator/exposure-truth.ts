import { leavesTrace } from '../../model/event.js';
import { asEntry, covers, parentOf } from '../../model/path.js';
import type { SimulatedActor, SimulatedRequest } from './actor.js';
import { loggedTimeOf } from './logs/index.js';
import type { StorePath } from './store-path.js';

/** What really reached a run, whatever the logs show of it. */
export interface ExposureTruth {
  run: string;
  /** The request by which it was first exposed, at the time that a log would give it. */
  since: number;
  episodes: string[];
  /** Its closest contact: with an episode's own entry before any other, and a read before a listing. */
  how: 'read' | 'listed' | 'took-part';
  direct: boolean;
  /** The entries that it left from then on, as `STORE:/PATH`. */
  outputs: string[];
}

interface Entry {
  author: SimulatedActor;
  episodes: string[];
  isNote: boolean;
}

interface Contact extends Pick<ExposureTruth, 'since' | 'outputs'> {
  episodes: Set<string>;
  /** The index in `CONTACTS` of its closest. */
  closest: number;
}

const CONTACTS = [
  { how: 'read', direct: true },
  { how: 'listed', direct: true },
  { how: 'took-part', direct: true },
  { how: 'read', direct: false },
  { how: 'listed', direct: false },
] as const;

const keyOf = ({ store, path }: Pick<StorePath, 'store' | 'path'>): string => `${store}:${asEntry(path)}`;

/**
 * Plays every request of a world, logged or not, on a model of its stores, and notes who comes across what these
 * episodes wrote, or what anyone wrote after that. It shares no code with the engine or with `spoor exposure`.
 */
export function exposureTruthOf(requests: readonly SimulatedRequest[], episodes: readonly string[]): ExposureTruth[] {
  /** Only the entries that carry something. */
  const entries = new Map<string, Entry>();
  const known = new Set<string>();
  const contacts = new Map<SimulatedActor, Contact>();

  function touch(request: SimulatedRequest, from: readonly string[], how: ExposureTruth['how'], direct: boolean): void {
    const closest = CONTACTS.findIndex((each) => each.how === how && each.direct === direct);
    const contact = contacts.get(request.actor) ?? {
      since: loggedTimeOf(request),
      episodes: new Set(),
      closest,
      outputs: [],
    };
    contact.closest = Math.min(contact.closest, closest);
    for (const episode of from) contact.episodes.add(episode);
    contacts.set(request.actor, contact);
  }

  function find(request: SimulatedRequest, entry: Entry | undefined, how: 'read' | 'listed'): void {
    if (entry && entry.author !== request.actor) touch(request, entry.episodes, how, entry.isNote);
  }

  function leave(request: SimulatedRequest, key: string): void {
    const { actor, cause } = request;
    const isNote = episodes.includes(cause);
    if (isNote) touch(request, [cause], 'took-part', true);
    const contact = contacts.get(actor);
    contact?.outputs.push(keyOf(request.to ?? request.place));
    if (contact) entries.set(key, { author: actor, episodes: [...contact.episodes], isNote });
    else entries.delete(key);
    // A bucket has no request that makes a folder: its name appears in listings with its first entry.
    for (let path = parentOf((request.to ?? request.place).path); path !== '/'; path = parentOf(path)) {
      const folder = keyOf({ store: request.place.store, path });
      if (contact && isNote && !known.has(folder)) entries.set(folder, entries.get(key) as Entry);
      known.add(folder);
    }
    known.add(key);
  }

  for (const request of requests.toSorted((a, b) => a.time - b.time)) {
    const { op, place, to, outcome = 'ok', isAct, cause } = request;
    const key = keyOf(place);
    const properties = `${key}\0`;
    if ((isAct || outcome !== 'ok') && episodes.includes(cause)) touch(request, [cause], 'took-part', true);
    if (outcome !== 'ok') continue;
    if (op === 'read' || op === 'move' || op === 'copy') find(request, entries.get(key), 'read');
    if (op === 'stat' || op === 'list') {
      find(request, entries.get(key), 'listed');
      find(request, entries.get(properties), 'read');
    }
    if (op === 'list')
      for (const [other, entry] of entries)
        if (parentOf(other) === `${key.replace(/\/$/, '')}/`) find(request, entry, 'listed');
    if (op === 'delete' || op === 'move')
      for (const other of entries.keys()) if (covers(`${key}/`, other)) entries.delete(other);
    if (op === 'delete') for (const other of known) if (covers(`${key}/`, other)) known.delete(other);
    if (leavesTrace(op)) leave(request, op === 'setprop' ? properties : keyOf(to ?? place));
  }

  return [...contacts]
    .filter(([{ profile }]) => profile.role === 'run')
    .map(([{ profile }, { since, episodes: reached, closest, outputs }]) => ({
      run: profile.name,
      since,
      episodes: [...reached],
      ...(CONTACTS[closest] as (typeof CONTACTS)[number]),
      outputs,
    }));
}
