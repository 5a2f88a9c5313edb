import type { Act, Trace } from '../../../model/act.js';
import { type Actor, namesOf } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { lastSegmentOf } from '../../../model/path.js';
import type { Tables } from '../../../model/state.js';
import { spaceOf } from '../shard/places.js';
import { clientOf, lifeActor, principalOf, runActor } from './actors.js';
import { actorIdOf, CLOCK_SLACK_MS, hasEnded, type RunLife } from './run-life.js';
import type { Runs } from './runs.js';
import { hasKey, TemporaryKeys } from './temporary-keys.js';
import { TypedNames } from './typed-names.js';

/** The run that all of these lives belong to, if there is one. */
function onlyRun(lives: readonly RunLife[]): RunLife | undefined {
  const [first] = lives;
  return lives.every(({ run }) => run === first?.run) ? first : undefined;
}

/** The one run among the candidates. Where there are several, the address may still tell them apart. */
function choose(candidates: readonly RunLife[], atAddress: readonly RunLife[]): RunLife | undefined {
  return onlyRun(atAddress.filter(({ run }) => candidates.some((life) => life.run === run))) ?? onlyRun(candidates);
}

/** Whether the event came from the run's own address or its machine's, while it ran. */
function isAt(life: RunLife, { address = '', time }: Event): boolean {
  return (
    !hasEnded(life, time - CLOCK_SLACK_MS) &&
    Boolean(life.addresses?.includes(address) || life.hosts?.includes(address))
  );
}

/**
 * Decides who acted. What is harder to forge decides first: the feed's address, then the feed's session or account,
 * then the run that the log names, and last the account, its temporary key and the address.
 */
export class Identities {
  private readonly typedNames: TypedNames;
  private readonly keys: TemporaryKeys;

  constructor(
    tables: Tables,
    private readonly runs: Runs,
  ) {
    this.typedNames = new TypedNames(tables);
    this.keys = new TemporaryKeys(tables);
  }

  get knowsKeys(): boolean {
    return !this.keys.isEmpty;
  }

  /** Changes nothing. Without `hasFeed`, the feed's runs are passed over. */
  actorOf(event: Event, hasFeed: boolean, space?: string): Actor {
    const byFeed = hasFeed ? this.runByFeed(event) : undefined;
    if (byFeed) return byFeed;
    const byLog = event.run === undefined ? undefined : this.runByLog(event.run, event, hasFeed, space);
    if (byLog) return byLog;
    const client = clientOf(event);
    return hasKey(client, event) ? this.keys.actorOf(client, event, space ?? spaceOf(event)) : client;
  }

  /** `actorOf`, and it remembers the name or key that the event used. */
  identify(event: Event, hasFeed: boolean, space: string): Actor {
    const actor = this.actorOf(event, hasFeed, space);
    if (actor.namedBy === 'client') this.typedNames.use(lastSegmentOf(actor.id), event, space);
    else if (hasKey(actor, event)) this.keys.use(event, space);
    return actor;
  }

  /** Whether the actor may be the trace's author under a renewed key. */
  mayHaveLeft(trace: Trace, { actor, event, space }: Act): boolean {
    return actor.certainty === 'account' && this.keys.mayHaveLeft(trace, event, space);
  }

  private runByFeed(event: Event): Actor | undefined {
    const { address, time } = event;
    const atAddress = this.runs.atAddress(event);
    if (atAddress[0] && atAddress.length === 1) return lifeActor(atAddress[0], address);
    const bySession = choose(this.runs.withPrincipal(this.runs.sessionNamesOf(event), time), atAddress);
    if (bySession) return lifeActor(bySession, address, 'log');
    const byAccount = choose(this.runs.withPrincipal(namesOf(principalOf(event)), time), atAddress);
    return byAccount && lifeActor(byAccount, address);
  }

  private runByLog(name: string, event: Event, hasFeed: boolean, space = spaceOf(event)): Actor | undefined {
    const { address, time } = event;
    const atAddress = hasFeed ? this.runs.atAddress(event) : [];
    let called = this.runs.called(name, time);
    // A claim's {run} matches the last part of a name, so `x/g-3` must not get round what is known of `g-3`.
    if (called.length === 0 && event.runUnverified) called = this.runs.called(lastSegmentOf(name), time);
    const life = choose(called, atAddress);
    const actorBy = (namedBy?: Actor['namedBy']): Actor =>
      life ? lifeActor(life, address, namedBy) : runActor(name, address, namedBy);
    if (!event.runUnverified) return actorBy('log');
    if (life ? !this.mayUseAccount(life, event) : this.isInsideAnother(name, event, space)) return undefined;
    // Where the feed says who is at this address, or where the named run is, a typed name must agree with it.
    const isPlaced = atAddress.length > 0 || (hasFeed && address !== undefined && called.some((one) => one.hasAddress));
    if (isPlaced)
      return life && (atAddress.some(({ run }) => run === life.run) || isAt(life, event)) ? actorBy() : undefined;
    return this.typedNames.mayUse(lastSegmentOf(life ? actorIdOf(life) : name), event, space)
      ? actorBy('client')
      : undefined;
  }

  /** Whether the name is like `g-3/x` while `g-3` is another's. It would have a claim inside that run's folder. */
  private isInsideAnother(name: string, event: Event, space: string): boolean {
    const [first = '', second] = name.split('/', 2);
    if (second === undefined) return false;
    return this.runs.called(first, event.time).length > 0 || this.typedNames.isAnothers(first, event, space);
  }

  /** False if the feed gave the run its accounts, and the server checked another. */
  private mayUseAccount({ principals }: RunLife, event: Event): boolean {
    if (!principals?.length || event.principal === undefined || event.unverified) return true;
    return [...namesOf(event.principal), ...this.runs.sessionNamesOf(event)].some((name) => principals.includes(name));
  }
}
