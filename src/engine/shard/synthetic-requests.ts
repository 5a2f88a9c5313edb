import { type Event, leavesTrace } from '../../../model/event.js';
import { asEntry } from '../../../model/path.js';
import { keyOf, type Table, type Tables } from '../../../model/state.js';
import { claimOfAgent, type Registration, registrationIdIn } from '../../../model/synthetic.js';
import { SECOND_MS } from '../../../model/time.js';

const MAX_REGISTRATIONS = 5000;
/** Logs cut times to the second, and some stamp the end of a request. */
const SLACK_MS = 2 * SECOND_MS;

interface RegistrationRow extends Omit<Registration, 'paths'> {
  /** For each registered path, how many more events may change it. */
  changesLeft: Record<string, number>;
  /** By the store's clock, which therefore need not agree with ours. */
  firstSeenAt?: number;
}

/** A request that spoor itself sent. It moves its store's clock, and is nobody's act. */
export interface SyntheticEvent extends Event {
  registration: Pick<Registration, 'id' | 'purpose'>;
}

export const isSynthetic = (item: object): item is SyntheticEvent => 'registration' in item;

const clientOf = ({ store, address = '', agent = '' }: Event): string => keyOf(store, address, agent);

/**
 * Recognises the requests that spoor itself sent to a store. An event is one of them only if its client is ours, its
 * exact path was registered, it is in time, and the path has not been changed more often than was announced.
 */
export class SyntheticRequests {
  private readonly registrations: Table<RegistrationRow>;
  /** Where the log does not show our User-Agent: the registration whose requests a client is sending. */
  private readonly clients: Table<string>;

  constructor(tables: Tables) {
    this.registrations = tables.open('registrations', MAX_REGISTRATIONS);
    this.clients = tables.open('registered-clients', MAX_REGISTRATIONS);
  }

  /** Returns false, and changes nothing, if it was taken before. */
  register({ paths, ...registration }: Registration): boolean {
    if (this.registrations.get(registration.id)) return false;
    const changesLeft = Object.fromEntries(paths.map(({ path, changes }) => [asEntry(path), changes]));
    this.registrations.set(registration.id, { ...registration, changesLeft });
    return true;
  }

  /** Returns the event itself, or a marked copy if it was announced. Call it once for each event. */
  mark(event: Event): Event | SyntheticEvent {
    const row = this.registrations.size > 0 ? this.match(event) : undefined;
    return row ? { ...event, registration: { id: row.id, purpose: row.purpose } } : event;
  }

  private match(event: Event): RegistrationRow | undefined {
    const row = this.registrationOfClient(event);
    if (row?.store !== event.store) return undefined;
    const { time, op, path, to = path } = event;
    if (Math.abs(time - (row.firstSeenAt ?? time)) > row.durationMs + SLACK_MS) return undefined;
    const [source, target] = [asEntry(path), asEntry(to)];
    const left = row.changesLeft[target];
    const isChange = leavesTrace(op) || op === 'delete';
    if (left === undefined || !(source in row.changesLeft) || (isChange && left === 0)) return undefined;
    if (isChange) row.changesLeft[target] = left - 1;
    row.firstSeenAt ??= time;
    this.registrations.set(row.id, row);
    return row;
  }

  private registrationOfClient(event: Event): RegistrationRow | undefined {
    const claim = claimOfAgent(event.agent);
    if (claim) {
      const row = this.registrations.get(claim.id);
      return row?.proof === claim.proof ? row : undefined;
    }
    // Nobody else can know a random name before our first request has used it, so that request shows who we are.
    const id = registrationIdIn(event.path);
    const named = id === undefined ? undefined : this.registrations.get(id);
    if (named?.store === event.store && named.firstSeenAt === undefined) this.clients.set(clientOf(event), named.id);
    const known = this.clients.size > 0 ? this.clients.get(clientOf(event)) : undefined;
    return known === undefined ? undefined : this.registrations.get(known);
  }
}
