import type { Act, ClaimState, Handoff, Trace } from '../../../model/act.js';
import { type Actor, isRun, namesOf } from '../../../model/actor.js';
import type { ControlRecord, ControlRecordOf, GrantEnd } from '../../../model/control.js';
import type { Doubt, FleetView } from '../../../model/detector.js';
import type { Event } from '../../../model/event.js';
import { type FleetSettings, fleetMatcher, isDeclared } from '../../../model/fleet.js';
import type { GrantType } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import { hashText } from '../../../model/hash.js';
import type { Settings } from '../../../model/settings.js';
import type { Signal } from '../../../model/signal.js';
import type { Tables } from '../../../model/state.js';
import { clientBehind, principalOf } from './actors.js';
import { Doubts } from './doubts.js';
import { FeedActivity } from './feed-activity.js';
import { FeedPresence } from './feed-presence.js';
import { GrantEnds } from './grant-ends.js';
import { listGrants } from './grant-list.js';
import type { Filing } from './grants.js';
import { Identities } from './identities.js';
import { Permissions } from './permissions.js';
import { withRunDetails } from './run-details.js';
import { actorIdOf, hasEnded, type RunLife, wasStopped } from './run-life.js';
import { Runs } from './runs.js';
import { Stops } from './stops.js';
import { AddressWarnings } from './warnings/address-warnings.js';
import { FeedWarnings } from './warnings/feed-warnings.js';
import { UnknownNames } from './warnings/unknown-names.js';

const NEVER = Number.POSITIVE_INFINITY;

interface CompiledFleet {
  fleet: FleetSettings;
  matches: ReturnType<typeof fleetMatcher>;
  hash: number;
}

/** What the control feed and the config say about runs, claims, sanctions and stops. Every shard holds all of it. */
export class ControlState implements FleetView {
  readonly warnings: FeedWarnings;
  readonly addressWarnings: AddressWarnings;
  readonly presence: FeedPresence;
  protected readonly runs: Runs;
  protected readonly permissions: Permissions;
  protected readonly stops: Stops;
  private readonly doubts: Doubts;
  private readonly identities: Identities;
  private readonly unknownNames: UnknownNames;
  private readonly feed: FeedActivity;
  /** The time of the record that is being taken. */
  private takenAt = 0;
  /** The config's `fleet`, compiled again whenever the settings change. */
  private compiled: CompiledFleet | undefined;

  constructor(
    tables: Tables,
    private readonly settings: () => Settings,
  ) {
    this.runs = new Runs(
      tables,
      (lives) => this.forgetRuns(lives),
      (principal) => this.stops.hasStopOf(principal),
    );
    this.doubts = new Doubts(tables);
    this.identities = new Identities(tables, this.runs);
    this.warnings = new FeedWarnings(tables);
    this.addressWarnings = new AddressWarnings(tables, this.warnings);
    this.unknownNames = new UnknownNames(this.warnings, this.runs, settings);
    this.feed = new FeedActivity(tables, this.warnings);
    this.presence = new FeedPresence(tables, this.feed);
    const { runs, feed, presence, doubts, warnings } = this;
    const ends = new GrantEnds(tables);
    this.stops = new Stops(tables, runs, ends, doubts, warnings);
    this.permissions = new Permissions(tables, settings, runs, this.stops, ends, feed, presence, doubts, warnings);
  }

  take(record: ControlRecord, filing?: Filing): void {
    this.takenAt = record.time;
    // An end mostly comes from a person, so it does not show that the feed is alive.
    if (record.type === 'stop.end') this.stops.end(record);
    else if (record.type === 'sanction.end') this.permissions.take(record);
    else this.takeFromFeed(record, filing);
  }

  /** The grants of one type that are in force at `now`, or will come into force. */
  grants(type: GrantType, now: number): GrantRecord[] {
    const { permissions, stops, runs } = this;
    return listGrants(type, now, { settings: this.settings(), permissions, stops, runs });
  }

  isSanctionedWhole(store: string, now: number): boolean {
    return this.permissions.isSanctionedWhole(store, now);
  }

  /** Who acted. It changes nothing, so it may be asked before the event's turn. */
  actorOf(event: Event, space?: string): Actor {
    return this.identities.actorOf(event, this.isFeedCurrent(event), space);
  }

  /** `actorOf` for an event whose turn it is in a space. Later events are judged by the name or key that it used. */
  identify(event: Event, space: string): Actor {
    const actor = this.identities.identify(event, this.isFeedCurrent(event), space);
    if (event.timeUnsure && this.hasFeed) this.doubts.note('repeated-hour', event.time, event.store);
    if (actor.namedBy && this.runs.noteLogged(actor)) this.warnings.clear('unknown-run', actor.id);
    return actor;
  }

  /** Whether the act's client may have left the trace itself, before it renewed its key. */
  mayHaveLeft(trace: Trace, act: Act): boolean {
    return this.identities.mayHaveLeft(trace, act);
  }

  /** The handoffs of the traces that the act's client cannot have left itself. */
  withoutOwn(handoffs: Handoff[], act: Act): Handoff[] {
    return this.identities.knowsKeys ? handoffs.filter(({ trace }) => !this.mayHaveLeft(trace, act)) : handoffs;
  }

  /** The signal, with the group and labels of each run that it cites. */
  describeRuns(signal: Signal): Signal {
    return this.feed.exists ? withRunDetails(signal, this.runs) : signal;
  }

  includes(actor: Actor, event: Event): boolean {
    return isRun(actor) || event.run !== undefined || this.isDeclaredMember(event);
  }

  /** Changes when the config's fleet does. */
  get fleetHash(): number {
    return this.fleet?.hash ?? 0;
  }

  /** Whether anything says who the runs are. */
  get hasFleet(): boolean {
    return isDeclared(this.settings().fleet) || (this.hasFeed && this.feed.hasSent('run.start', NEVER));
  }

  /** How far the feed has got, by its watermark. */
  get feedTime(): number | undefined {
    return this.feed.now;
  }

  get hasFeed(): boolean {
    return this.presence.existsAt();
  }

  /** Why the store cannot be fully judged at its time `now`. */
  doubtsOf(store: string, now: number): Doubt[] {
    const isStillSilent = (time: number): boolean =>
      this.hasFeed && this.feed.quietSince(time) !== undefined && (this.feed.heardAt ?? NEVER) < time;
    return this.doubts.of(store, now, isStillSilent);
  }

  isGoverned(store: string, time: number): boolean {
    return this.permissions.isGoverned(store, time);
  }

  /** The time until which a write must wait to learn whether it has a claim; undefined if that is known already. */
  claimDeadline(event: Event): number | undefined {
    return this.permissions.claimDeadline(event, this.writerOf);
  }

  claimOf(actor: Actor, event: Event, now: number): ClaimState {
    return this.permissions.claimOf(actor, event, now);
  }

  holdsClaim(actor: Actor, event: Event): boolean {
    return this.permissions.holdsClaim(actor, event);
  }

  isSanctioned(actor: Actor, event: Event): boolean {
    return this.permissions.isSanctioned(actor, event);
  }

  /** Whether the actor is a run that has ended or been stopped. Of any other actor this is not known. */
  hasEnded(actor: Actor, time: number): boolean {
    const life = this.runs.lifeOf(actor, time);
    if (!life) return this.permissions.forgottenRuns.hasEnded(actor);
    return hasEnded(life, time) || wasStopped(life, time);
  }

  stoppedAt(actor: Actor, event: Event): number | undefined {
    if (event.timeUnsure || !this.feed.hasSent('stop', event.time)) return undefined;
    const life = this.runs.lifeOf(actor, event.time);
    if (life?.stop !== undefined && wasStopped(life, event.time))
      return this.missedRecords(life.stop, event.time) ? undefined : life.stop;
    const names = [...namesOf(principalOf(event)), ...this.runs.sessionNamesOf(event)];
    return this.stops.ofPrincipals(names, life, event.time);
  }

  stoppedPlace(event: Event): { prefix: string; at: number } | undefined {
    // A claimed write is no return, and whether this one is claimed is not known.
    return event.timeUnsure ? undefined : this.stops.ofPlace(event);
  }

  wasGiven(actor: Actor, event: Event): boolean | undefined {
    return this.runs.wasGiven(actor, event);
  }

  startedAt(actor: Actor, time: number): number | undefined {
    return this.runs.startOf(actor, time);
  }

  hasWork(time: number): boolean {
    return this.feed.hasSent('work.done', time) && this.presence.existsAt(time);
  }

  starts(from: number, to: number): number {
    return this.feed.starts(from, to);
  }

  work(runs: Iterable<string>, from: number, to: number): number | undefined {
    if (!this.hasWork(to) || this.feed.wasSilent(from, to, to, this.settings().feedSilence)) return undefined;
    let sum = 0;
    for (const run of runs) sum += this.feed.work(run, from, to);
    return sum;
  }

  private takeFromFeed(record: Exclude<ControlRecord, GrantEnd>, filing: Filing | undefined): void {
    const { time } = record;
    this.unknownNames.take(record);
    if (record.type === 'run.start') this.warnOfStart(record);
    this.feed.take(this.asActivity(record), this.settings().feedSilence);
    this.presence.take(record);
    if (record.type === 'run.start') this.runs.start(record);
    else if (record.type === 'run.end') this.runs.end(record.run, time);
    else if (record.type === 'stop') this.stops.take(record, filing?.author);
    else if (record.type !== 'heartbeat' && record.type !== 'work.done') this.permissions.take(record, filing);
  }

  private readonly writerOf = (event: Event): Actor => this.actorOf(event);

  private get fleet(): CompiledFleet | undefined {
    const { fleet } = this.settings();
    if (fleet !== this.compiled?.fleet) {
      this.compiled = fleet && { fleet, matches: fleetMatcher(fleet), hash: hashText(JSON.stringify(fleet)) };
    }
    return this.compiled;
  }

  private isDeclaredMember(event: Event): boolean {
    const { fleet } = this;
    if (!fleet) return false;
    const client = clientBehind(event);
    if (client.fleetHash !== fleet.hash) {
      client.isInFleet = fleet.matches(event.address, principalOf(event));
      client.fleetHash = fleet.hash;
    }
    return client.isInFleet;
  }

  /** The record as it is counted: work goes to the actor that has the name now, and a repeated start is no start. */
  private asActivity(record: ControlRecord): ControlRecord | { type?: undefined; time: number } {
    if (record.type === 'run.start' && this.runs.isRepeat(record)) return { time: record.time };
    const life = record.type === 'work.done' ? this.runs.lifeAt(record.run, record.time) : undefined;
    return life && record.type === 'work.done' ? { ...record, run: actorIdOf(life) } : record;
  }

  private isFeedCurrent({ time, timeUnsure }: Event): boolean {
    return !timeUnsure && this.presence.existsAt(time) && !this.missedRecords(time, time);
  }

  /** Whether the feed was silent between these times, so that an address may have passed to another run unseen. */
  private missedRecords(from: number, to: number): boolean {
    const { feedSilence } = this.settings();
    return this.presence.existsAt(to) && this.feed.wasSilent(from, to - feedSilence, to, feedSilence);
  }

  private forgetRuns(lives: RunLife[]): void {
    for (const life of lives) {
      if (life.stop !== undefined && life.stopEnd === undefined) this.doubts.note('forgotten-stops', this.takenAt);
      else if (life.end === undefined) this.doubts.note('forgotten-runs', this.takenAt);
    }
    this.permissions.forgetRuns(lives);
  }

  private warnOfStart(record: ControlRecordOf<'run.start'>): void {
    const { run, time, warning } = record;
    if (warning) this.warnings.raise({ kind: 'run-start', subject: run, summary: `The run ${run}: ${warning}.` }, time);
    this.addressWarnings.takeStart(record);
  }
}
