import type { CorrelateContext, Correlator } from '../../model/detector.js';
import {
  type Evidence,
  type Finding,
  isAboutTraces,
  jointSeverity,
  type Place,
  raisedAt,
  type Sign,
} from '../../model/finding.js';
import { isAtLeast } from '../../model/severity.js';
import type { Teardown } from '../../model/signal.js';
import { keyOf } from '../../model/state.js';
import { formatSpan, listed } from '../../model/wording.js';
import { shareWhere } from '../common/counting.js';
import type { Exchange } from './exchanges.js';
import { type LongName, recogniseByNames } from './long-names.js';
import { recogniseByParticipants } from './participants.js';
import { isSamePlace, type Recognition, recogniseByTraits } from './shared-traits.js';

const RETURN: Sign = {
  detector: 'resurrection',
  name: 'board-returned',
  kind: 'return',
  headline: 'Board back after its teardown',
  usual: 'What is torn down stays down, or fills again with what a cache or a build puts there.',
  innocent: 'The first finding was a legitimate workflow, and its owners have moved it.',
};

const MAX_TEARDOWNS = 512;
const MAX_PLACES = 5000;
const MAX_NAMES_PER_PLACE = 32;
const MAX_CITED = 24;

export type ReturnHint = LongName | Exchange;

interface Match extends Recognition {
  place: Place;
  board: Finding;
  teardown: Teardown;
}

const isBoardSign = ({ sign }: Finding): boolean => isAboutTraces(sign) || sign.name === 'stopped-place';
const placeKey = ({ store, prefix }: Place): string => keyOf(store, prefix);

/**
 * Finds a board that comes back anywhere after a wipe or a stop. The new place must have a finding with the old board's
 * traits, long names with its handles, or a new exchange among its participants. So a cache that refills, or former
 * participants that do their work, are not a return.
 */
export function correlateReturns(context: CorrelateContext<'resurrection'>): Correlator<ReturnHint> {
  const teardowns = context.tables.open<Teardown>('teardowns', MAX_TEARDOWNS);
  // Its `memory` is counted on the clock of whichever store the board returns to, which may be far behind.
  teardowns.setAgeRule(undefined);
  const longNames = context.tables.open<LongName[]>('long-names', MAX_PLACES);
  const exchanges = context.tables.open<Exchange>('exchange-turns', MAX_PLACES);

  const follows = (time: number, { at, store }: Teardown): boolean =>
    time >= at && time - at <= context.tuning(store).memory;

  /** One return for each place and teardown, however many signs show it. */
  const isKnown = (place: Place, { at }: Teardown): boolean =>
    [...context.findings()].some(
      (other) => other.returnOf !== undefined && other.since >= at && isSamePlace(other, place),
    );

  /** Runs `test` on the findings of a teardown, if they were a board of at least `medium` severity. */
  function match(teardown: Teardown, place: Place, test: (boards: Finding[]) => Recognition | undefined): Match[] {
    const boards = teardown.findings.flatMap((id) => context.finding(id) ?? []);
    const board = boards.find(isBoardSign);
    const found = board && isAtLeast(jointSeverity(boards) ?? 'info', 'medium') ? test(boards) : undefined;
    return board && found ? [{ ...found, place, board, teardown }] : [];
  }

  function matchFinding(finding: Finding, teardown: Teardown): Match[] {
    if (!isBoardSign(finding) || teardown.findings.includes(finding.id)) return [];
    // A rule that scores a folder's last writes may cite a few from before the teardown, so a majority is enough.
    const isLater = ({ event }: Evidence): boolean => follows(event.time, teardown);
    const raising = finding.witnesses.filter(({ event }) => event.time <= raisedAt(finding));
    if (shareWhere(raising, isLater) <= 0.5 || isKnown(finding, teardown)) return [];
    // Only the first events are used. A finding's later evidence changes, and would depend on the order of reports.
    const first = finding.witnesses.slice(0, MAX_CITED);
    return match(teardown, finding, (boards) => {
      const found = recogniseByTraits(finding, boards);
      const witnesses = first.filter((witness) => found && isLater(witness) && witness.event.time <= found.at);
      return found && witnesses.length > 0 ? { ...found, witnesses } : undefined;
    });
  }

  /** Requests that were in flight at a stop belong to the old board. */
  const graceAfter = ({ event }: Teardown): number => (event ? 0 : context.settings().stopGrace);

  function matchNames(all: readonly LongName[], teardown: Teardown): Match[] {
    const names = all.filter(({ event }) => follows(event.time - graceAfter(teardown), teardown));
    return names[0] ? match(teardown, names[0].place, (boards) => recogniseByNames(names, boards)) : [];
  }

  function matchExchange(exchange: Exchange, teardown: Teardown): Match[] {
    const since = teardown.at + graceAfter(teardown);
    const start = exchange.turns.find(({ event }) => event.time >= since);
    if (!start || !follows(start.event.time, teardown)) return [];
    return match(teardown, exchange.place, (boards) => recogniseByParticipants(exchange, boards, teardown, since));
  }

  function takeName(name: LongName): void {
    const names = [...(longNames.get(placeKey(name.place)) ?? []).slice(1 - MAX_NAMES_PER_PLACE), name];
    longNames.set(placeKey(name.place), names);
    raise([...teardowns.values()].flatMap((teardown) => matchNames(names, teardown)));
  }

  function takeTurns({ id, place, turns }: Exchange): void {
    const exchange = { id, place, turns: [...(exchanges.get(id)?.turns ?? []), ...turns] };
    exchanges.set(id, exchange);
    raise([...teardowns.values()].flatMap((teardown) => matchExchange(exchange, teardown)));
  }

  function raise(matches: Match[]): void {
    const sinceOf = ({ witnesses }: Match): number => Math.min(...witnesses.map(({ event }) => event.time));
    matches.sort(
      (a, b) =>
        a.at - b.at ||
        b.teardown.at - a.teardown.at ||
        sinceOf(a) - sinceOf(b) ||
        placeKey(a.place).localeCompare(placeKey(b.place)),
    );
    for (const found of matches) {
      const { place, board, teardown, at, inCommon, witnesses } = found;
      if (isKnown(place, teardown)) continue;
      const how = `${teardown.event ? 'wiped' : 'stopped'} ${formatSpan(sinceOf(found) - teardown.at)} earlier`;
      const observed = `The board at ${board.store}:${board.prefix} is back at ${place.store}:${place.prefix}, having been ${how}. It has in common ${listed(inCommon, 6)}.`;
      context.raise(RETURN, place, at, { severity: 'high', observed, witnesses }, board.id);
    }
  }

  return {
    onFinding(finding) {
      raise([...teardowns.values()].flatMap((teardown) => matchFinding(finding, teardown)));
    },
    onHint: (hint) => ('turns' in hint ? takeTurns(hint) : takeName(hint)),
    onTeardown(teardown) {
      teardowns.set(teardown.findings.join(), teardown);
      raise([
        ...[...context.findings()].flatMap((finding) => matchFinding(finding, teardown)),
        ...[...longNames.values()].flatMap((names) => matchNames(names, teardown)),
        ...[...exchanges.values()].flatMap((exchange) => matchExchange(exchange, teardown)),
      ]);
    },
  };
}
