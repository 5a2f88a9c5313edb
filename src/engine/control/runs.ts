import { type Actor, namesOf, runNameOf, sessionOf } from '../../../model/actor.js';
import type { ControlRecordOf } from '../../../model/control.js';
import type { Event } from '../../../model/event.js';
import { lastSegmentOf } from '../../../model/path.js';
import { fingerprint } from '../../../model/secrets.js';
import type { Table, Tables } from '../../../model/state.js';
import { DAY_MS, HOUR_MS } from '../../../model/time.js';
import { Holders } from './holders.js';
import { actorIdOf, CLOCK_SLACK_MS, hasEnded, MAX_RUNS, type RunLife } from './run-life.js';

/** A name keeps this many lives, and more while a late log may still ask about them. */
const MIN_LIVES_PER_RUN = 8;
const MAX_LIVES_PER_RUN = 128;
const LATE_MS = DAY_MS;
/** The stop of a group also applies to its runs that ended up to this long before. */
const JUST_ENDED_MS = HOUR_MS;
/** The start of a run that the feed ended or stopped without having started it. */
const UNKNOWN_START = Number.MIN_SAFE_INTEGER;
const NUMBERED = /^(.+)#\d+$/s;

type RunStart = ControlRecordOf<'run.start'>;

/** The runs that the control feed has told of, and what each of them held. */
export class Runs {
  private readonly lives: Table<RunLife[]>;
  /** The ends and stops of runs with no start, such as those that only a log names. */
  private readonly unstarted: Table<RunLife>;
  /** The runs that a log has named in this shard. Only warnings depend on it. */
  private readonly logged: Table<Pick<Actor, 'id' | 'namedBy'>>;
  private readonly holders: Holders;
  /** Each principal by its fingerprint. It may be the id of an access key, of which events hold no more. */
  private readonly keyIds: Table<string>;

  constructor(tables: Tables, onEvicted: (lives: RunLife[]) => void, isStopped: (principal: string) => boolean) {
    this.lives = tables.open('runs', MAX_RUNS, priorityOf, (rows) => onEvicted(rows.flatMap(([, lives]) => lives)));
    this.unstarted = tables.open(
      'unstarted-runs',
      MAX_RUNS,
      ({ stop }) => Number(stop !== undefined),
      (rows) => onEvicted(rows.flatMap(([, life]) => (life.stop === undefined ? [] : { ...life, start: life.stop }))),
    );
    this.logged = tables.open('logged-runs', MAX_RUNS, ({ namedBy }) => Number(namedBy === 'log'));
    this.holders = new Holders(tables, (run, time) => this.startedLifeAt(run, time), isStopped);
    this.keyIds = tables.open('key-ids', MAX_RUNS, (principal) =>
      Number(this.withPrincipal([principal], Number.MAX_SAFE_INTEGER).length > 0),
    );
    this.lives.setAgeRule({
      stays: (lives, _, horizon) => lives.some((life) => stands(life, horizon)),
      onAged: (rows) => onEvicted(rows.flatMap(([, lives]) => lives)),
    });
    this.unstarted.setAgeRule({
      // The run may have started since, and its claims are then its own.
      stays: (life, run, horizon) => stands(life, horizon) || this.lives.get(run) !== undefined,
      onAged: (rows) => onEvicted(rows.map(([, life]) => life)),
    });
    this.logged.setAgeRule({});
    this.keyIds.setAgeRule({ stays: (principal) => this.holders.all('principal', principal).length > 0 });
  }

  /** Whether a start with this name and id was taken before. */
  isRepeat({ run, id }: RunStart): boolean {
    return id !== undefined && (this.lives.get(run)?.some((life) => life.id === id) ?? false);
  }

  start(record: RunStart): void {
    const { run, id, time } = record;
    const lives = this.lives.get(run) ?? [];
    const known = id === undefined ? undefined : lives.findLast((life) => life.id === id);
    if (known) {
      if (known.end !== undefined) return;
      this.equip(known, record);
      this.lives.set(run, lives);
      return;
    }
    const previous = lives.at(-1);
    const life = nextLife(previous, record);
    if (previous) previous.end ??= time;
    this.equip(life, record);
    this.lives.set(run, livesToKeep([...lives.filter(({ start }) => start !== time), life], time));
    if (run.includes('/')) this.holders.add('name', lastSegmentOf(run), run, time);
  }

  end(run: string, time: number): void {
    const life = this.named(run, time);
    life.end ??= time;
    this.save(life);
  }

  /** The life that a record means by a name. For a run with no start it is a new one, which is not saved yet. */
  named(run: string, time: number): RunLife {
    const life = this.startedLifeAt(run, time) ?? this.numbered(run, time) ?? this.unstarted.get(run);
    return life ?? { run, start: UNKNOWN_START, hasAddress: false };
  }

  /** Call this after changing a life. */
  save(life: RunLife): void {
    if (life.start === UNKNOWN_START) this.unstarted.set(life.run, life);
    else this.lives.set(life.run, this.lives.get(life.run) ?? [life]);
  }

  /** The lives that the stop of a group applies to, by name. */
  inGroup(group: string, time: number): RunLife[] {
    return [...this.lives.values()]
      .flat()
      .filter((life) => life.group === group && life.start <= time && !hasEnded(life, time - JUST_ENDED_MS))
      .sort(byName)
      .flatMap((life) => this.lifeOfId(life.run, actorIdOf(life), time) ?? []);
  }

  /** The lives with a stop that was neither ended nor lifted by a new start, by name. */
  stopped(): RunLife[] {
    return [...[...this.lives.values()].flat(), ...this.unstarted.values()]
      .filter(({ stop, stopEnd }) => stop !== undefined && stopEnd === undefined)
      .filter((life) => life === (this.lifeOfId(life.run, actorIdOf(life), Number.POSITIVE_INFINITY) ?? life))
      .sort(byName);
  }

  /** Returns whether the run is new. */
  noteLogged({ id, namedBy }: Actor): boolean {
    if (this.logged.get(id)) return false;
    this.logged.set(id, { id, namedBy });
    return true;
  }

  isKnown(run: string): boolean {
    return Boolean(this.lives.get(run) ?? this.logged.get(run) ?? this.numbered(run, Number.POSITIVE_INFINITY));
  }

  names(): string[] {
    const started = [...this.lives.values()].flatMap((lives) => lives[0]?.run ?? []);
    return [...new Set([...started, ...Array.from(this.logged.values(), ({ id }) => id)])];
  }

  groups(): string[] {
    return [...new Set([...this.lives.values()].flat().flatMap(({ group }) => group ?? []))];
  }

  /** The life that a name stood for at a time. */
  lifeAt(run: string, time: number): RunLife | undefined {
    return this.startedLifeAt(run, time) ?? this.unstarted.get(run);
  }

  lifeOf(actor: Actor, time: number): RunLife | undefined {
    const run = runNameOf(actor);
    if (run === undefined) return undefined;
    return this.lifeOfId(run, actor.id, time + CLOCK_SLACK_MS) ?? this.unstarted.get(actor.id);
  }

  /** The latest life of the run that had this name at a time. A later run of the same name is not looked at. */
  latestLifeOf(run: string, time: number): RunLife | undefined {
    const life = this.liveOrNext(run, time) ?? this.lives.get(run)?.[0];
    return life ? this.lifeOfId(run, actorIdOf(life), Number.POSITIVE_INFINITY) : this.unstarted.get(run);
  }

  startOf(actor: Actor, time: number): number | undefined {
    const start = this.lifeOf(actor, time)?.start;
    return start === UNKNOWN_START ? undefined : start;
  }

  /** Whether the event's account is one that the run was given. Undefined if it was given none. */
  wasGiven(actor: Actor, event: Event): boolean | undefined {
    const given = this.lifeOf(actor, event.time)?.principals;
    if (!given?.length) return undefined;
    return [...namesOf(event.principal), ...this.sessionNamesOf(event)].some((name) => given.includes(name));
  }

  /** Whether a run that began after `since` was given this principal. */
  wasHandedOut(principal: string, since: number, time: number): boolean {
    return this.holders.wasTaken('principal', principal, since, time);
  }

  /** The runs that held the event's address. */
  atAddress({ address, time }: Event): RunLife[] {
    return address === undefined ? [] : this.holders.at('address', address, time);
  }

  /** Whether runs that hold the event's address may have been forgotten. */
  hasOverflowed({ address = '', time }: Event): boolean {
    return this.holders.hasOverflowed('address', address, time);
  }

  /** Whether the run behind an event, or what it was given, may be known no longer because the event is so late. */
  hasForgotten(actor: Actor, event: Event): boolean {
    const { address = '', time } = event;
    const lives = this.lives.get(runNameOf(actor) ?? '') ?? [];
    if (lives.length >= MIN_LIVES_PER_RUN && !this.lifeOf(actor, time)) return true;
    if (actor.namedBy && this.lifeOf(actor, time)) return false;
    const principals =
      runNameOf(actor) === undefined ? [...this.sessionNamesOf(event), ...namesOf(event.principal)] : [];
    return (
      this.holders.hasForgotten('address', address, time) ||
      principals.some((name) => this.holders.hasForgotten('principal', name, time))
    );
  }

  /** The runs that held one of these principals. */
  withPrincipal(names: readonly string[], time: number): RunLife[] {
    return names.flatMap((name) => this.holders.at('principal', name, time));
  }

  /** The runs that a name in a log may mean: by their own name, else by its last part, else by a principal. */
  called(name: string, time: number): RunLife[] {
    const own = this.liveOrNext(name, time);
    if (own) return [own];
    const byLastPart = this.holders.at('name', name, time);
    if (byLastPart.length > 0) return byLastPart;
    const ended = this.holders.all('name', name).findLast(({ start }) => start <= time);
    return ended ? [ended] : this.withPrincipal([name], time);
  }

  /** The names by which a feed's `principals` may mean the event's session: its name, and its access key's id. */
  sessionNamesOf(event: Event): string[] {
    if (event.unverified) return [];
    const keyId = event.credential && this.keyIds.get(event.credential);
    return [sessionOf(event), keyId].filter((name) => name !== undefined);
  }

  /** Gives a life what a start lists and it lacks. A pod, for one, gets its address some time after it is created. */
  private equip(life: RunLife, { run, time, group, labels, hosts, addresses, aliases, principals }: RunStart): void {
    const since = Math.max(time, life.start);
    life.group ??= group;
    if (labels && Object.keys(labels).length > 0) life.labels ??= labels;
    if (hosts?.length) life.hosts = hosts;
    if (addresses?.length) {
      for (const old of missingFrom(addresses, life.addresses)) this.holders.release('address', old, run, since);
      for (const address of missingFrom(life.addresses, addresses)) this.holders.add('address', address, run, since);
      life.addresses = addresses;
      life.hasAddress = true;
    }
    for (const alias of aliases ?? []) this.holders.add('principal', alias, run, since);
    if (life.principals?.length || !principals) return;
    life.principals = principals;
    for (const principal of principals) {
      this.holders.add('principal', principal, run, since);
      this.keyIds.set(fingerprint(principal), principal);
    }
  }

  private startedLifeAt(run: string, time: number): RunLife | undefined {
    return this.lives.get(run)?.findLast((life) => life.start <= time);
  }

  /** Allows for a log's clock, but not so that a run's last request is taken for its successor's. */
  private liveOrNext(run: string, time: number): RunLife | undefined {
    const life = this.startedLifeAt(run, time);
    return life && !hasEnded(life, time) ? life : this.startedLifeAt(run, time + CLOCK_SLACK_MS);
  }

  private lifeOfId(run: string, actorId: string, time: number): RunLife | undefined {
    return this.lives.get(run)?.findLast((life) => life.start <= time && actorIdOf(life) === actorId);
  }

  /** A record may also name a run as alerts do, as in `g-1#2`. */
  private numbered(actorId: string, time: number): RunLife | undefined {
    return this.lifeOfId(NUMBERED.exec(actorId)?.[1] ?? actorId, actorId, time);
  }
}

const byName = (a: RunLife, b: RunLife): number => (a.run < b.run ? -1 : Number(a.run > b.run));

/** A run that lives, or that must not act again, is never too old. */
function stands(life: RunLife, horizon: number): boolean {
  const { stop, stopEnd = Number.POSITIVE_INFINITY } = life;
  return !hasEnded(life, horizon) || (stop !== undefined && stopEnd > horizon);
}

/** Runs that ended are dropped first, then those that were stopped, and live ones last. */
function priorityOf(lives: RunLife[]): number {
  if (lives.some(({ end, stop }) => end === undefined && stop === undefined)) return 2;
  return Number(lives.some(({ stop }) => stop !== undefined));
}

/** Another id is another run. With no id, the run of this name starts again, and is the same actor. */
function nextLife(previous: RunLife | undefined, { run, id, time }: RunStart): RunLife {
  const life: RunLife = { run, id: id ?? previous?.id, start: time, hasAddress: false };
  if (!previous) return life;
  const isAnother = id !== undefined && (previous.id !== undefined || previous.end !== undefined);
  return isAnother
    ? { ...life, nth: (previous.nth ?? 1) + 1, claimsFrom: previous.end ?? time }
    : { ...life, nth: previous.nth, claimsFrom: previous.end ?? previous.claimsFrom };
}

function livesToKeep(lives: RunLife[], time: number): RunLife[] {
  const isKept = (life: RunLife, at: number): boolean =>
    at >= lives.length - MIN_LIVES_PER_RUN || !hasEnded(life, time - LATE_MS);
  return lives.filter(isKept).slice(-MAX_LIVES_PER_RUN);
}

function missingFrom(list: readonly string[] = [], wanted: readonly string[] = []): string[] {
  return wanted.filter((each) => !list.includes(each));
}
