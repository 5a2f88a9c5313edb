import { weakMemo } from '../../../../detectors/common/weak-memo.js';
import type { Act } from '../../../../model/act.js';
import type { OpenFindings } from '../../../../model/detector.js';
import type { Event } from '../../../../model/event.js';
import {
  type Citation,
  isAboutTraces,
  type Place,
  type Sign,
  toEvidence,
  type Verdict,
} from '../../../../model/finding.js';
import { type Hash, hashText, placeHash } from '../../../../model/hash.js';
import { asEntry, asFolder, covers, isWithinReach } from '../../../../model/path.js';
import { higherOf, isAtLeast, rankOf } from '../../../../model/severity.js';
import type { Signal } from '../../../../model/signal.js';
import { type Site, spaceKeyOf } from '../../../../model/site.js';
import { detached, type Table, type Tables } from '../../../../model/state.js';
import { MINUTE_MS } from '../../../../model/time.js';
import { MAX_PAUSE_MS } from '../../finding-timeouts.js';
import { findingId } from '../../ids.js';
import type { LiveSettings } from '../../state/live-settings.js';
import type { DelayLine, Lane } from '../late/delay-line.js';
import {
  addEntries,
  addToBoard,
  hasMember,
  isExpiry,
  MAX_NAMES,
  newBoard,
  noteDelete,
  notePickup,
} from './board-state.js';
import { classifyDeleter, DeleteHistory } from './delete-history.js';
import { type BoardStep, type HeldEvidence, verdictOfReturn } from './held-steps.js';
import { boardsOf, isBoard, isPaused, isSuspect, NOTHING_OPEN, type OpenFinding, OpenView } from './open-view.js';

const MAX_SPACES = 20_000;
const MAX_OPEN_PER_SPACE = 128;
const MAX_TEARDOWNS_PER_SPACE = 32;
/** A finding that has stayed weak over more events than this is mostly ordinary traffic. */
const MAX_WEAK_EVIDENCE = 48;

interface SpaceRow {
  store: string;
  space: string;
  open: OpenFinding[];
  tornDown: { prefix: string; at: number; names: number[] }[];
}

type InSpace = Pick<Act, 'event' | 'space'>;

const never = (): number => Number.NEGATIVE_INFINITY;
const nameOf = weakMemo(({ detector, name }: Sign): string => `${detector}/${name}`);
const minuteOf = (time: number): number => Math.floor(time / MINUTE_MS);
const hadBegun = ({ since }: OpenFinding, time: number): boolean => since === undefined || since <= time;
const byPriority = (a: OpenFinding, b: OpenFinding): number =>
  rankOf(b.severity) - rankOf(a.severity) || b.lastAt - a.lastAt;

/** Whether a strong verdict meets a finding that has long been weak. It then raises a new finding of its own. */
function outgrows({ severity }: Verdict, open: OpenFinding): boolean {
  return isAtLeast(severity, 'medium') && !isAtLeast(open.severity, 'medium') && (open.cited ?? 0) > MAX_WEAK_EVIDENCE;
}

/** Tracks which findings are open in each space, sends verdicts on as signals, and detects teardowns. */
export class ShardFindings implements OpenFindings {
  private readonly spaces: Table<SpaceRow, Hash>;
  private readonly views = new WeakMap<SpaceRow, OpenView>();
  private readonly deletes: DeleteHistory;
  private readonly steps: Lane<BoardStep>;

  constructor(
    tables: Tables,
    private readonly config: LiveSettings,
    delayed: DelayLine,
    private readonly send: (signal: Signal) => void,
  ) {
    this.spaces = tables.openByHash('open-findings', MAX_SPACES, ({ open }) =>
      open.reduce((priority, { severity }) => Math.max(priority, rankOf(severity)), 0),
    );
    this.spaces.setAgeRule({ stays: ({ open, tornDown }) => tornDown.length > 0 || open.some(isBoard) });
    this.deletes = new DeleteHistory(tables);
    this.steps = delayed.open('board-steps', (step) => this.apply(step));
  }

  /** The boards that had not been silent for too long to resume at a time, in no particular order. */
  boardsAt(time: number): Place[] {
    return [...this.spaces.values()].flatMap(({ store, space, open }) =>
      open
        .filter((each) => isBoard(each) && time - each.lastAt <= MAX_PAUSE_MS)
        .map(({ prefix }) => ({ store, space, prefix })),
    );
  }

  /** Whether a folder is in a board that stands, or in a place that was torn down. */
  isOnBoard({ store, space, prefix: folder }: Place): boolean {
    const { open = [], tornDown = [] } = this.spaces.get(placeHash(store, space)) ?? {};
    return [...open.filter(isBoard), ...tornDown].some(({ prefix }) => covers(prefix, folder));
  }

  prefixesOf(sign: Sign, act: Act): readonly string[] {
    return this.viewIn(this.rowOf(act), act.event.time).prefixesOf(nameOf(sign));
  }

  boardsIn(act: Act): readonly string[] {
    return this.viewIn(this.rowOf(act), act.event.time).boards;
  }

  teardownsIn(act: Act): (folder: string) => number {
    const tornDown = this.rowOf(act)?.tornDown;
    if (!tornDown?.length) return never;
    return (folder) => tornDown.findLast(({ prefix }) => covers(prefix, folder))?.at ?? never();
  }

  wasWiped(act: Act): boolean {
    return this.rowOf(act)?.tornDown.some(({ names }) => names.includes(hashText(asEntry(act.event.path)))) ?? false;
  }

  /**
   * The suspect surface that a folder is part of: the widest board near it, else the folder itself if it has an open
   * finding about traces. Every event comes here, so this also tells boards that their entries were read or moved.
   */
  suspectSurface(event: Event, site: Site): string | undefined {
    const { space, folder, spaceKey } = site;
    const row = this.spaces.get(spaceKey);
    if (!row) return undefined;
    const surface = this.viewIn(row, event.time).suspectSurface(folder);
    const isPickup = event.op === 'move' || (event.op === 'read' && surface !== undefined);
    if (!isPickup || event.outcome !== 'ok') return surface;
    if (this.steps.waits(event.store)) this.steps.hold(event, { kind: 'pickup', space, event });
    else this.applyPickup(spaceKey, event);
    return surface;
  }

  report(sign: Sign, act: InSpace, prefix: string, verdict: Verdict): void {
    const { event, space } = act;
    const { store, time } = event;
    const row = this.rowOf(act) ?? detached<SpaceRow>({ store, space, open: [], tornDown: [] });
    const name = nameOf(sign);
    const view = this.viewIn(row, time);
    const alive = view.open;
    const isResumed = (each: OpenFinding): boolean =>
      each.sign === name &&
      each.prefix === prefix &&
      isPaused(each, time) &&
      verdict.witnesses.some(({ actor }) => each.board && hasMember(each.board, actor.id));
    const known = view.at(name, prefix) ?? row.open.findLast(isResumed);
    let open = known && outgrows(verdict, known) ? undefined : known;
    if (!open || !alive.includes(open) || rankOf(verdict.severity) > rankOf(open.severity)) this.views.delete(row);
    if (!open) {
      const since = Math.min(...verdict.witnesses.map((witness) => witness.event.time));
      const id = findingId(sign, { store, space, prefix }, since);
      open = { id, sign: name, prefix, severity: verdict.severity, lastAt: time, since };
      if (isAboutTraces(sign)) open.board = known?.board ?? newBoard();
      const paused = row.open.filter((each) => isPaused(each, time));
      const kept = [...alive.filter((each) => each !== known).sort(byPriority), ...paused.sort(byPriority)];
      row.open = [...kept.slice(0, MAX_OPEN_PER_SPACE - 1), open];
    }
    open.severity = higherOf(open.severity, verdict.severity);
    if (verdict.chain) open.hops = Math.max(open.hops ?? 0, verdict.chain.length);
    this.addVerdict(row, open, sign, act, { ...verdict, witnesses: verdict.witnesses.map(toEvidence) });
  }

  cite(sign: Sign, act: Act, prefix: string, { severity, witnesses, hops }: Citation): boolean {
    const { event } = act;
    const row = this.rowOf(act);
    const open = row && this.viewIn(row, event.time).at(nameOf(sign), prefix);
    if (!open || !isAtLeast(open.severity, severity) || hops > (open.hops ?? 0)) return false;
    // A finding is raised again from a whole verdict: one that was held in a late log, or the next to come after the
    // correlate stage had to drop it. So a busy finding still gets one each minute.
    if (this.steps.waits(event.store) || minuteOf(event.time) !== minuteOf(open.lastAt)) return false;
    const verdict = { severity, observed: `${sign.headline}.`, witnesses: witnesses.map(toEvidence) };
    this.addVerdict(row, open, sign, act, verdict);
    return true;
  }

  /** Takes a successful delete, which may complete the wipe of a board. */
  takeDelete(event: Event, space: string, deleter: string): void {
    if (this.steps.waits(event.store)) this.steps.hold(event, { kind: 'delete', space, event, deleter });
    else this.applyDelete(event, space, deleter);
  }

  takeStop(store: string, prefix: string, at: number): void {
    this.applyStop(store, prefix, at);
    // Late records may yet show another board that the stop ended.
    const dueAt = { store, time: at + this.config.settings.stopGrace };
    if (this.steps.waits(store)) this.steps.hold(dueAt, { kind: 'stop', store, prefix, at });
  }

  private applyStop(store: string, prefix: string, at: number): void {
    const rows = [...this.spaces.values()].filter((row) => row.store === store);
    for (const row of rows.sort((a, b) => (a.space < b.space ? -1 : 1))) this.tearDown(row, prefix, at);
  }

  private addVerdict(row: SpaceRow, open: OpenFinding, sign: Sign, act: InSpace, verdict: Verdict): void {
    const { store, space } = row;
    const { time } = act.event;
    open.lastAt = Math.max(open.lastAt, time);
    open.since &&= Math.min(open.since, time);
    open.cited = (open.cited ?? 0) + verdict.witnesses.length;
    const { id: finding, prefix, lastAt: at, board } = open;
    if (board) {
      addToBoard(board, verdict.witnesses);
      if (this.steps.waits(store) && isSuspect(open)) this.holdEvidence(space, finding, sign, verdict);
      else addEntries(board, verdict.witnesses, time);
    }
    this.spaces.set(spaceKeyOf(act), row);
    const isShadow = this.config.tuningOf(store, sign.detector).mode === 'shadow';
    this.send({ type: 'verdict', store, space, prefix, finding, sign, isShadow, at, verdict });
  }

  private holdEvidence(space: string, finding: string, sign: Sign, { witnesses, ...verdict }: Verdict): void {
    for (const witness of witnesses)
      this.steps.hold(witness.event, { kind: 'evidence', space, finding, sign, verdict, witness });
  }

  private apply(step: BoardStep): void {
    if (step.kind === 'delete') this.applyDelete(step.event, step.space, step.deleter);
    else if (step.kind === 'pickup') this.applyPickup(spaceKeyOf(step), step.event);
    else if (step.kind === 'stop') this.applyStop(step.store, step.prefix, step.at);
    else this.applyEvidence(step);
  }

  private applyEvidence({ space, finding, witness }: HeldEvidence): void {
    const row = this.rowOf({ event: witness.event, space });
    const board = row?.open.find(({ id }) => id === finding)?.board;
    if (!row || !board) return;
    addEntries(board, [witness], witness.event.time);
    this.spaces.set(placeHash(row.store, space), row);
  }

  private applyDelete(event: Event, space: string, deleter: string): void {
    const row = this.rowOf({ event, space });
    const gone = asFolder(event.path);
    const isHit = (open: OpenFinding): boolean =>
      isSuspect(open) && hadBegun(open, event.time) && (covers(open.prefix, gone) || covers(gone, open.prefix));
    const hit = row?.open.filter(isHit) ?? [];
    const pattern = this.deletes.record(event, deleter, boardsOf(hit));
    if (!row || hit.length === 0) return;
    const peers = boardsOf(row.open.filter(isBoard));
    const wiped = hit.filter(
      ({ board, prefix }) =>
        covers(gone, prefix) ||
        (board && noteDelete(board, event, gone, classifyDeleter(deleter, pattern, board, peers))),
    );
    this.spaces.set(placeHash(event.store, space), row);
    // Deleting the evidence of a weak finding does not tear down a board below it.
    const standing = row.open.filter((open) => isBoard(open) && !wiped.includes(open));
    for (const open of wiped) {
      const isBoardLeft =
        !isBoard(open) && !covers(gone, open.prefix) && standing.some(({ prefix }) => covers(open.prefix, prefix));
      const here = row.open.filter((each) => each === open || (isBoard(each) && covers(open.prefix, each.prefix)));
      const hasExpired = !covers(gone, open.prefix) && open.board && isExpiry(open.board, boardsOf(here), event.time);
      if (!isBoardLeft && !hasExpired) this.tearDown(row, open.prefix, event.time, event);
    }
  }

  private applyPickup(space: Hash, event: Event): void {
    const row = this.spaces.get(space);
    if (row && notePickup(row.open, event)) this.spaces.set(space, row);
  }

  private tearDown(row: SpaceRow, prefix: string, at: number, event?: Event): void {
    const endedAt = event ? at : at + this.config.settings.stopGrace;
    // A weak finding just above a board shares its evidence. It ends too, or it would absorb the board's return.
    const ended = row.open.filter(
      (open) =>
        hadBegun(open, endedAt) &&
        (covers(prefix, open.prefix) || (!isAtLeast(open.severity, 'medium') && isWithinReach(open.prefix, prefix))),
    );
    if (ended.length === 0) return;
    row.open = row.open.filter((open) => !ended.includes(open));
    this.views.delete(row);
    const names = [...new Set(ended.flatMap(({ board }) => board?.names ?? []))].slice(-MAX_NAMES);
    row.tornDown = [...row.tornDown.slice(1 - MAX_TEARDOWNS_PER_SPACE), { prefix, at, names }];
    this.spaces.set(placeHash(row.store, row.space), row);
    const findings = ended.map((open) => open.id);
    this.send({ type: 'teardown', store: row.store, prefix, at, findings, event });
    this.reportReturns(row, ended, endedAt);
  }

  /** Raises the findings again that had cited evidence from after their teardown, before that was heard of. */
  private reportReturns({ store, space }: SpaceRow, ended: readonly OpenFinding[], endedAt: number): void {
    const held = this.steps.heldIn(store).filter((step) => step.kind === 'evidence');
    for (const { id, prefix } of ended) {
      const later = held.filter(({ finding, witness }) => finding === id && witness.event.time > endedAt);
      const [verdict, last] = [verdictOfReturn(later), later.at(-1)];
      if (verdict && last) this.report(last.sign, { event: last.witness.event, space }, prefix, verdict);
    }
  }

  private rowOf(act: InSpace): SpaceRow | undefined {
    return this.spaces.get(spaceKeyOf(act));
  }

  private viewIn(row: SpaceRow | undefined, time: number): OpenView {
    if (!row) return NOTHING_OPEN;
    let view = this.views.get(row);
    if (!view?.isValidAt(time)) {
      view = new OpenView(row.open, row.space, time);
      this.views.set(row, view);
    }
    return view;
  }
}
