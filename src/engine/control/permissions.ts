import type { ClaimState } from '../../../model/act.js';
import { type Actor, isRun, namesOf, runNameOf } from '../../../model/actor.js';
import type { ControlRecordOf } from '../../../model/control.js';
import type { Doubt } from '../../../model/detector.js';
import { type Event, targetOf } from '../../../model/event.js';
import type { PrefixPattern } from '../../../model/pattern.js';
import { type Settings, storeSettings } from '../../../model/settings.js';
import type { Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';
import type { Doubts } from './doubts.js';
import type { FeedActivity } from './feed-activity.js';
import type { FeedPresence } from './feed-presence.js';
import { ForgottenRuns } from './forgotten-runs.js';
import type { GrantEnds } from './grant-ends.js';
import { claimHolder, EVERYONE, groupHolder, principalHolder, runOfHolder, sanctionHolders } from './grant-holders.js';
import { subjectsOf } from './grant-subjects.js';
import { endSpans, type Filing, type GrantContext, type Grants, isInForce, type Span } from './grants.js';
import { patternOverflow } from './name-patterns.js';
import { PatternGrants } from './pattern-grants.js';
import { CLOCK_SLACK_MS, type RunLife } from './run-life.js';
import type { Runs } from './runs.js';
import { isHeldBy, type StandingGrants, standingGrantsOf } from './standing-grants.js';
import type { Stops } from './stops.js';
import type { FeedWarnings } from './warnings/feed-warnings.js';
import { Writer, type WritingRun } from './writer.js';

const NEVER = Number.POSITIVE_INFINITY;
/** No prefix names this path, so only `/` or one of stars alone covers it. */
const ANY_PATH = '/\0/\0';

/** Keeps the claims and sanctions, and says whether they allow a request. */
export class Permissions {
  readonly claims: PatternGrants;
  readonly sanctions: PatternGrants;
  readonly forgottenRuns: ForgottenRuns;

  constructor(
    tables: Tables,
    private readonly settings: () => Settings,
    private readonly runs: Runs,
    private readonly stops: Stops,
    private readonly ends: GrantEnds,
    private readonly feed: FeedActivity,
    private readonly presence: FeedPresence,
    private readonly doubts: Doubts,
    private readonly warnings: FeedWarnings,
  ) {
    const contextFor = (doubt: Doubt): GrantContext => ({
      endOfRun: (run) => runs.lifeAt(run, NEVER)?.end,
      onLoss: (store, time) => doubts.note(doubt, time, store),
    });
    this.claims = new PatternGrants(tables, 'claims', contextFor('forgotten-claims'));
    this.sanctions = new PatternGrants(tables, 'sanctions', contextFor('forgotten-sanctions'));
    this.forgottenRuns = new ForgottenRuns(tables);
  }

  take(record: ControlRecordOf<'claim' | 'release' | 'sanction' | 'sanction.end'>, filing?: Filing): void {
    const { store, prefix, time } = record;
    if (record.type === 'claim') this.grant(this.claims, [claimHolder(record)], record, filing);
    else if (record.type === 'release')
      this.claims.update(store, claimHolder(record), prefix, (spans) => endSpans(spans, time));
    else {
      if (record.type === 'sanction') this.grant(this.sanctions, sanctionHolders(record), record, filing);
      for (const subject of subjectsOf(record)) {
        if (record.type === 'sanction.end') this.ends.add(subject, record);
        this.sanctions.update(store, claimHolder(subject), prefix, (spans) => this.ends.apply(subject, spans));
      }
    }
  }

  /** Whether a sanction that is not over by the store's time `now` lets anyone coordinate anywhere in it. */
  isSanctionedWhole(store: string, now: number): boolean {
    const anyone = [EVERYONE, principalHolder('*')];
    const isWhole = (pattern: PrefixPattern): boolean => pattern.covers(ANY_PATH);
    return (
      this.standing(store).sanctions?.some(({ holder, pattern }) => anyone.includes(holder) && isWhole(pattern)) ||
      this.sanctions.has(store, anyone, ANY_PATH, ({ until = NEVER, isEnded }) => !isEnded && now < until)
    );
  }

  /** Their claims go with them. Left behind, those would look like the claims of live runs that only a log names. */
  forgetRuns(lives: RunLife[]): void {
    for (const life of lives) this.forgottenRuns.add(life);
    this.claims.dropRuns(new Map(lives.map(({ run, end = NEVER }) => [run, end])));
  }

  isGoverned(store: string, time: number): boolean {
    const isFiled = this.claims.since(store) <= time && this.presence.existsAt(time);
    return isFiled || Boolean(storeSettings(this.settings(), store).claims?.length);
  }

  /** The time until which a write must wait to learn whether it has a claim; undefined if that is known already. */
  claimDeadline(event: Event, actorOf: (event: Event) => Actor): number | undefined {
    if (!this.presence.existsAt() || event.pullThrough || !this.canLackClaim(event)) return undefined;
    if (this.isAllowed(actorOf(event), event)) return undefined;
    const { claimWait, feedSilence } = this.settings();
    const deadline = event.time + claimWait;
    // If the feed sends heartbeats, wait for a record after the deadline, or until the feed counts as silent.
    const since = this.feed.quietSince(deadline);
    return (since === undefined ? deadline : since + feedSilence) + CLOCK_SLACK_MS;
  }

  claimOf(actor: Actor, event: Event, now: number): ClaimState {
    if (event.pullThrough) return this.isSanctioned(actor, event) ? 'claimed' : 'unclaimed';
    if (this.isAllowed(actor, event)) return 'claimed';
    if (!this.canLackClaim(event)) return 'unknown';
    const doubt = this.doubtAbout(actor, event, now);
    if (doubt === 'silent-feed') this.doubts.noteSilence(event.store, event.time, now);
    else if (doubt) this.doubts.note(doubt, now, event.store);
    return doubt ? 'unknown' : 'unclaimed';
  }

  holdsClaim(actor: Actor, event: Event): boolean {
    const { store, time } = event;
    const standing = this.standing(store).claims;
    const isFiled = this.claims.since(store) < NEVER;
    if (!standing && !isFiled) return false;
    const latest = time + this.settings().claimWait;
    const writer = new Writer(event, this.runsBehind(actor, event, latest), this.principalsOf(actor, event));
    const { holders, path, isCovered } = writer;
    if (standing?.some((claim) => isCovered(claim.pattern, claim.holder) && isHeldBy(claim, holders))) return true;
    const isValid = ({ from, until = NEVER }: Span, holder: string): boolean =>
      from <= latest && time < until && from >= writer.claimsFrom(holder);
    return isFiled && this.claims.has(store, holders, path, isValid, isCovered);
  }

  isSanctioned(actor: Actor, event: Event): boolean {
    const { store, time } = event;
    if (!storeSettings(this.settings(), store).sanctions && this.sanctions.since(store) > time) return false;
    const standing = this.standing(store).sanctions;
    const path = targetOf(event);
    if (event.timeUnsure) {
      // The run's group is not known, so a sanction of the path counts whoever holds it, in either pass of the hour.
      const mayApply = ({ from, until = NEVER }: Span): boolean => from <= time + HOUR_MS && time < until;
      return standing?.some(({ pattern }) => pattern.covers(path)) || this.sanctions.anyHas(store, path, mayApply);
    }
    const group = this.runs.lifeOf(actor, time)?.group;
    const holders = this.principalsOf(actor, event).map(principalHolder);
    holders.push(EVERYONE, ...(group === undefined ? [] : [groupHolder(group)]));
    const isMeant =
      standing?.some((sanction) => sanction.pattern.covers(path) && isHeldBy(sanction, holders)) ||
      this.sanctions.has(store, holders, path, (span) => isInForce(span, time));
    return isMeant && !this.stops.ofPlace(event);
  }

  /** Why a write for which no claim was found may have one all the same. */
  private doubtAbout(actor: Actor, event: Event, now: number): Doubt | undefined {
    const { store, time } = event;
    const { claimWait, feedSilence } = this.settings();
    if (!this.presence.existsAt(time)) return undefined;
    if (event.timeUnsure) return 'repeated-hour';
    if (this.feed.wasSilent(time, time + claimWait, now, feedSilence)) return 'silent-feed';
    const life = this.runs.lifeOf(actor, time);
    if (!isRun(actor) && this.runs.hasOverflowed(event)) return 'forgotten-runs';
    if (this.runs.hasForgotten(actor, event)) return 'forgotten-runs';
    if (!life && this.forgottenRuns.mayInclude(actor, event)) return 'forgotten-runs';
    const runs = this.runsBehind(actor, event, time + claimWait);
    const { holders, path } = new Writer(event, runs, this.principalsOf(actor, event));
    const mayHaveHad = (grants: Grants, at: number): boolean =>
      holders.some((holder) =>
        grants.mayHaveHad(store, holder, path, at, runOfHolder(holder) ? life?.start : undefined),
      );
    if (mayHaveHad(this.claims, time) || mayHaveHad(this.claims, time + claimWait)) return 'forgotten-claims';
    return mayHaveHad(this.sanctions, time) ? 'forgotten-sanctions' : undefined;
  }

  private canLackClaim(event: Event): boolean {
    const isInside = this.standing(event.store).governed?.some((pattern) => pattern.covers(targetOf(event))) ?? true;
    return isInside && this.isGoverned(event.store, event.time);
  }

  private isAllowed(actor: Actor, event: Event): boolean {
    return this.holdsClaim(actor, event) || this.isSanctioned(actor, event);
  }

  /** The names that claims and sanctions match. None for a run that puts another's name in an unchecked field. */
  private principalsOf(actor: Actor, event: Event): string[] {
    return event.unverified && isRun(actor) && this.runs.wasGiven(actor, event) === false
      ? []
      : namesOf(event.principal);
  }

  /** If the run is not known, any live run at the address may be the writer, even one that starts as late as `latest`. */
  private runsBehind(actor: Actor, event: Event, latest: number): WritingRun[] {
    const logged = runNameOf(actor);
    if (!this.presence.existsAt(event.time)) return logged === undefined ? [] : [{ run: logged }];
    const own = this.runs.lifeOf(actor, event.time);
    if (!own && logged !== undefined) {
      // Only the log has named it so far. The feed's start, which may have a namespace and a group, can still come.
      const late = this.runs.called(logged, latest).filter(({ start }) => start > event.time);
      return [{ run: logged }, ...(late.length === 1 && !event.runUnverified ? late : [])];
    }
    const lives = own ? [own] : [...this.runs.atAddress(event), ...this.runs.atAddress({ ...event, time: latest })];
    return lives.filter(({ end = NEVER }) => event.time - CLOCK_SLACK_MS < end);
  }

  private standing(store: string): StandingGrants {
    return standingGrantsOf(storeSettings(this.settings(), store));
  }

  private grant(
    grants: PatternGrants,
    holders: string[],
    record: ControlRecordOf<'claim' | 'sanction'>,
    filing?: Filing,
  ): void {
    const { store, prefix, time, until } = record;
    for (const holder of holders) {
      if (!grants.grant(store, holder, prefix, { from: time, until, ...filing }))
        this.warnings.raise(patternOverflow(store), time);
    }
  }
}
