import type { Act, Handoff, Trace } from '../../../../model/act.js';
import { type Actor, isSameActor } from '../../../../model/actor.js';
import { type Event, targetOf } from '../../../../model/event.js';
import type { Place } from '../../../../model/finding.js';
import type { Hash } from '../../../../model/hash.js';
import { isOpaque, readName } from '../../../../model/name.js';
import { asFolder, nameOf, parentOf } from '../../../../model/path.js';
import type { StateTables } from '../../state/tables.js';
import type { EventAct } from '../event-act.js';
import { folderAbove, listsTopFolder, transferOf } from '../places.js';
import type { FolderCounts } from '../stats/folder-stats.js';
import type { FolderContents } from './folder-contents.js';
import { Ledger } from './ledger.js';
import { type LedgerPath, listedUnder, locate } from './ledger-path.js';
import type { Moment } from './past-versions.js';
import { TimedLedger } from './timed-ledger.js';
import { movedTrace, newTrace } from './trace-row.js';

/** Gives the trace that an entry has after it was moved or copied into a folder. */
type Relocate = (old: Trace, folder: string) => Trace;

/** The trace of an entry that arrived inside a moved or copied folder. Its author is whoever moved or copied that. */
function broughtBy({ author, time, unclaimed }: Trace, folder: string, isBlank: boolean, bytes?: number): Trace {
  const trace = newTrace(author, time, folder, isBlank, unclaimed);
  trace.bytes = bytes;
  return trace;
}

/** Applies each kind of operation to the ledger, and keeps the inventory's counts of existing traces in step. */
export class LedgerOperations {
  private readonly ledger: Ledger;
  private readonly timed: TimedLedger;

  constructor(
    tables: StateTables,
    private readonly counts: FolderCounts,
    boardsAt: (time: number) => Place[],
  ) {
    this.ledger = new Ledger(tables, boardsAt);
    this.timed = new TimedLedger(tables, this.ledger);
  }

  /** The handoffs of a read, stat or listing. A stat exposes the entry, and counts as reading its properties. */
  find(act: EventAct, op: 'read' | 'stat' | 'list'): Handoff[] {
    const { event, actor } = act;
    const location = act.locate(event.path);
    const handoffs: Handoff[] = [];
    // A `list` of a file is really a stat. A top folder is skipped, since its own trace is in the root space.
    if (!listsTopFolder(event)) {
      const key = this.ledger.keyAt(location, 'entry') ?? this.discover(act, location);
      this.ledger.readers.pickUp(key, actor, op === 'read' ? 'seen' : 'exposed', handoffs);
      if (op !== 'read') this.ledger.readers.pickUp(this.ledger.keyAt(location, 'properties'), actor, 'seen', handoffs);
    }
    if (op === 'list') this.ledger.list(location, actor, handoffs);
    return handoffs;
  }

  /** `find` in a store whose log is out of order: among the traces that stood at the moment. */
  findAt(act: EventAct, moment: Moment): Handoff[] {
    const { event, actor } = act;
    const location = act.locate(event.path);
    const handoffs: Handoff[] = [];
    if (!listsTopFolder(event)) {
      if (!act.isRevised && this.ledger.keyAt(location, 'entry') === undefined) this.discover(act, location);
      handoffs.push(...this.timed.pickUp(location, 'entry', actor, event.op === 'read' ? 'seen' : 'exposed', moment));
      if (event.op !== 'read') handoffs.push(...this.timed.pickUp(location, 'properties', actor, 'seen', moment));
    }
    return event.op === 'list' ? [...handoffs, ...this.timed.list(location, actor, moment)] : handoffs;
  }

  /** The traces that a read, stat or listing met at the moment, whoever has picked them up. The oldest first. */
  standingAt(act: EventAct, moment: Moment): Trace[] {
    return this.timed.standing(act.locate(act.event.path), act.event.op === 'list', moment);
  }

  /** Whoever copies a folder, or moves it out of its space, picks up all that it holds. */
  findContents(event: Event, space: string, actor: Actor): Handoff[] {
    const handoffs: Handoff[] = [];
    const location = locate(event, space, event.path);
    this.ledger.readers.pickUp(this.ledger.keyAt(location, 'properties'), actor, 'seen', handoffs);
    for (const { key } of this.ledger.contentsOf(location).traces)
      this.ledger.readers.pickUp(key, actor, 'seen', handoffs);
    return handoffs;
  }

  /** Takes a write, or a move or copy with a known destination. Returns the entry's trace that it replaces. */
  write(act: EventAct, trace: Trace): Trace | undefined {
    const { event } = act;
    const location = act.locate(targetOf(event));
    if (event.op === 'move' || event.op === 'copy') return this.transfer(event, location, trace);
    const replaced = this.leave(location, trace, event.op === 'setprop');
    return event.op === 'setprop' ? undefined : replaced;
  }

  /** `write` in a store whose log is out of order. It leaves a later version of the entry in place. */
  writeAt(act: EventAct, trace: Trace, moment: Moment): Trace | undefined {
    const { event } = act;
    if (event.op === 'move') return this.moveAt(act, trace, moment);
    const part = event.op === 'setprop' ? 'properties' : 'entry';
    const location = act.locate(targetOf(event));
    const replaced = this.timed.change(location, part, trace, moment, () => this.write(act, trace));
    return part === 'entry' ? replaced : undefined;
  }

  /** Takes a move or copy whose destination is not logged. */
  writeUnnamed(act: Act): Handoff[] {
    const { event, actor, space, folder } = act;
    const location = locate(event, space, event.path);
    const handoffs: Handoff[] = [];
    this.ledger.readers.pickUp(this.ledger.keyAt(location, 'entry'), actor, 'seen', handoffs);
    const source = this.ledger.traceAt(location);
    if (event.op === 'move') {
      this.ledger.unnamedFolders.add(location, event.time, this.ledger.contentsOf(location));
      this.remove(event, space, event.path);
    }
    if (!source) return handoffs;
    // No claim can be checked without a path, so an author's own entry keeps the verdict that it had.
    const unclaimed = isSameActor(source.author, actor) ? source.unclaimed : undefined;
    const trace = broughtBy({ author: actor, time: event.time, folder, unclaimed }, folder, false, source.bytes);
    this.ledger.leaveUnnamed(location, trace, listedUnder(space, trace));
    this.counts.countPlaced(location, trace, undefined);
    return handoffs;
  }

  /** Takes a delete. Returns the entry's own trace. */
  delete(act: Act): Trace | undefined {
    const { event, space } = act;
    const location = locate(event, space, event.path);
    if (this.ledger.keyAt(location, 'entry') === undefined) this.discover(act, location);
    const trace = this.ledger.traceAt(location);
    this.remove(event, space, event.path);
    return trace;
  }

  /** `delete` in a store whose log is out of order. It leaves a later version of the entry in place. */
  deleteAt(act: Act, moment: Moment): Trace | undefined {
    const { event, space } = act;
    const location = locate(event, space, event.path);
    if (this.ledger.keyAt(location, 'entry') === undefined) this.discover(act, location);
    return this.removeAt(event, space, moment);
  }

  /** Removes the event's path as it was at the moment, and returns its trace. What was left there later stays. */
  removeAt(event: Event, space: string, moment: Moment): Trace | undefined {
    const location = locate(event, space, event.path);
    let trace: Trace | undefined;
    this.emptyAt(location, moment, () => {
      let isRemoved = false;
      trace = this.timed.change(location, 'entry', undefined, moment, () => {
        this.remove(event, space, event.path);
        isRemoved = true;
      });
      if (!isRemoved)
        this.counts.countRemoved(event, event.path, this.ledger.clear(location, event.path.endsWith('/')));
    });
    return trace;
  }

  remove(event: Event, space: string, path: string): void {
    this.counts.countRemoved(event, path, this.ledger.remove(locate(event, space, path), path.endsWith('/')));
  }

  /** Empties a top folder's own space. */
  clear(event: Event, space: string, moment?: Moment): void {
    const location = locate(event, space, space);
    const clear = (): void => this.counts.countRemoved(event, space, this.ledger.clear(location));
    if (moment) this.emptyAt(location, moment, clear);
    else clear();
  }

  /** Records that a top folder was moved or copied here. Entries found in its space later are credited to `trace`. */
  importSpace(event: Event, space: string, trace: Trace): void {
    if (event.op === 'move') this.clear(event, space);
    this.ledger.import(locate(event, space, space), space, trace);
  }

  /** Runs `remove`, which empties a folder. Its earlier contents become past versions, and later ones are put back. */
  private emptyAt(folder: LedgerPath, moment: Moment, remove: () => void): void {
    const { traces } = this.ledger.contentsOf(folder);
    remove();
    const later = this.timed.endContents(folder, traces, moment);
    this.unpack(folder, folder.path, { traces: later, imports: [] }, (trace) => trace);
  }

  /** A move that a later change at either end has overtaken carries no contents or properties. */
  private moveAt(act: EventAct, trace: Trace, moment: Moment): Trace | undefined {
    const { event, space } = act;
    const to = locate(event, space, targetOf(event));
    const from = transferOf(event).source.space === space ? locate(event, space, event.path) : undefined;
    const isOvertaken = [from, to].some((end) => end && this.timed.isOvertaken(end, moment));
    if (from && isOvertaken) this.removeAt(event, space, moment);
    else if (from) this.timed.change(from, 'entry', undefined, moment, () => undefined);
    return this.timed.change(to, 'entry', trace, moment, () =>
      isOvertaken ? this.leave(to, trace, false) : this.write(act, trace),
    );
  }

  /** Gives an entry that nobody was seen to write a trace, if an earlier move or copy can have put it here. */
  private discover(act: Act, location: LedgerPath): Hash | undefined {
    const { path, op } = act.event;
    const isFound = path.endsWith('/')
      ? op === 'delete' && this.findName(act, location)
      : this.findName(act, location) || this.findFolderName(act, location) || this.findImported(act, location);
    return isFound ? this.ledger.keyAt(location, 'entry') : undefined;
  }

  private findName(act: Act, location: LedgerPath): boolean {
    const trace = this.ledger.takeUnnamed(location, act.event.time);
    if (!trace) return false;
    this.ledger.leave(location, 'entry', trace, listedUnder(location.space, trace));
    if (act.event.op !== 'delete') act.left = trace;
    return true;
  }

  private findFolderName({ event, space }: Act, location: LedgerPath): boolean {
    const folder = this.ledger.unnamedFolders.take(location, event.time);
    if (!folder) return false;
    const to = locate(event, space, folder.path);
    const own = this.ledger.takeUnnamed(to, event.time);
    if (own) this.ledger.leave(to, 'entry', own, listedUnder(space, own));
    this.unpack(to, folder.path, { traces: folder.traces, imports: [] }, movedTrace);
    return true;
  }

  private findImported({ event, space }: Act, location: LedgerPath): boolean {
    const imported = this.ledger.importAbove(location);
    if (!imported || this.ledger.isFolder(location)) return false;
    const folder = folderAbove(parentOf(event.path), space);
    this.leave(location, broughtBy(imported, folder, isOpaque(readName(nameOf(location.path)))), false);
    return true;
  }

  private leave(location: LedgerPath, trace: Trace, isProperties: boolean): Trace | undefined {
    const part = isProperties ? 'properties' : 'entry';
    const replaced = this.ledger.leave(location, part, trace, listedUnder(location.space, trace));
    this.counts.countPlaced(location, trace, replaced);
    return replaced;
  }

  /** A move replaces all that was at its destination, and a copy adds to it. */
  private transfer(event: Event, to: LedgerPath, trace: Trace): Trace | undefined {
    const { space } = to;
    const { source, isWithinSpace, isRename } = transferOf(event);
    const from = source.space === space ? locate(event, space, event.path) : undefined;
    const contents = from && isWithinSpace ? this.ledger.contentsOf(from) : undefined;
    const imported = from && contents?.isWhole ? this.ledger.importAbove(from) : trace;
    const properties = from && this.ledger.traceAt(from, 'properties');
    trace.bytes ??= from && this.ledger.traceAt(from)?.bytes;

    if (from && event.op === 'move') this.remove(event, space, event.path);
    const replaced = this.ledger.traceAt(to);
    if (event.op === 'move') this.remove(event, space, targetOf(event));

    const carried: Relocate = (old, folder) =>
      isRename ? movedTrace(old, folder) : broughtBy(trace, folder, old.isOpaque === true, old.bytes);
    if (imported && space !== '/') this.ledger.import(to, asFolder(to.path), carried(imported, trace.folder));
    if (properties) this.leave(to, carried(properties, trace.folder), true);
    if (contents) this.unpack(to, targetOf(event), contents, carried);
    this.leave(to, trace, false);
    return replaced;
  }

  private unpack(to: LedgerPath, logged: string, contents: Omit<FolderContents, 'isWhole'>, carried: Relocate): void {
    const top = asFolder(to.path);
    for (const { below, trace } of contents.imports) this.ledger.import(to, top + below, carried(trace, trace.folder));
    for (const { below, name, trace: old } of contents.traces) {
      const trace = carried(old, folderAbove(asFolder(logged) + below, to.space));
      this.counts.countPlaced(to, trace, this.ledger.put(to, top + below, name, trace, listedUnder(to.space, trace)));
    }
  }
}
