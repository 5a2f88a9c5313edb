import type { Handoff, Trace } from '../../../../model/act.js';
import type { Actor } from '../../../../model/actor.js';
import { asFolder } from '../../../../model/path.js';
import type { Tables } from '../../../../model/state.js';
import type { FolderContents } from './folder-contents.js';
import type { Ledger } from './ledger.js';
import { folderKey, foldersShowing, type LedgerPath, type TracePart, traceKey } from './ledger-path.js';
import { isLater, type Moment, PastVersions, type VersionKeys } from './past-versions.js';

/** The ledger as it stood at an event's own time, for stores whose logs are out of order. */
export class TimedLedger {
  private readonly past: PastVersions;

  constructor(
    tables: Tables,
    private readonly ledger: Ledger,
  ) {
    this.past = new PastVersions(tables);
  }

  pickUp(location: LedgerPath, part: TracePart, reader: Actor, how: Handoff['how'], moment: Moment): Handoff[] {
    const handoffs: Handoff[] = [];
    const { readers } = this.ledger;
    const current = this.ledger.traceAt(location, part);
    if (current && !isLater(current, moment)) readers.pickUp(this.ledger.keyAt(location, part), reader, how, handoffs);
    else this.past.visit(traceKey(location, part), moment, (trace) => readers.handOff(trace, reader, how, handoffs));
    return handoffs;
  }

  list(location: LedgerPath, reader: Actor, moment: Moment): Handoff[] {
    const handoffs: Handoff[] = [];
    const folder = folderKey(location, asFolder(location.path));
    this.past.visit(folder, moment, (trace) => this.ledger.readers.handOff(trace, reader, 'exposed', handoffs));
    this.ledger.list(location, reader, handoffs, (trace) => isLater(trace, moment));
    return handoffs;
  }

  /** The traces that stood in an entry or, for a listing, in a folder, whoever has picked them up. */
  standing(location: LedgerPath, isListing: boolean, moment: Moment): Trace[] {
    const current = isListing ? this.ledger.newestIn(location) : [this.ledger.traceAt(location) ?? []].flat();
    const traces = current.filter((trace) => !isLater(trace, moment));
    const key = isListing ? folderKey(location, asFolder(location.path)) : traceKey(location, 'entry');
    this.past.visit(key, moment, (trace) => {
      traces.push(trace);
      return false;
    });
    return traces.sort((a, b) => a.time - b.time);
  }

  /** Whether the entry is known to have been written or deleted after the moment. */
  isOvertaken(location: LedgerPath, moment: Moment): boolean {
    return this.past.nextChange(traceKey(location, 'entry'), this.ledger.traceAt(location), moment) !== undefined;
  }

  /** Keeps what a folder held as past versions, when it was emptied at the moment. Returns the traces left since. */
  endContents(folder: LedgerPath, contents: FolderContents['traces'], moment: Moment): FolderContents['traces'] {
    for (const { below, key, trace } of contents.filter(({ trace }) => !isLater(trace, moment))) {
      const folders = [folderKey(folder, asFolder(folder.path) + below)];
      this.past.add({ entry: key, folders }, trace, moment.time, moment);
    }
    return contents.filter(({ trace }) => isLater(trace, moment));
  }

  /**
   * Takes a write of `trace`, or a delete if there is none, and returns the trace that it replaced. `apply` makes the
   * change in the ledger. It is not called if a later change has overtaken this one, which then alters only the past.
   */
  change(
    location: LedgerPath,
    part: TracePart,
    trace: Trace | undefined,
    moment: Moment,
    apply: () => void,
  ): Trace | undefined {
    const current = this.ledger.traceAt(location, part);
    const entry = traceKey(location, part);
    const next = this.past.nextChange(entry, current, moment);
    const replaced = next === undefined ? current : this.past.end(entry, moment);
    const keysOf = (version: Trace | undefined): VersionKeys => ({ entry, folders: foldersShowing(location, version) });
    if (next === undefined) apply();
    else this.past.add(keysOf(trace), trace, next, moment);
    const ended = next === undefined ? current : undefined;
    if (ended || !trace) this.past.add(keysOf(ended), ended, moment.time, moment);
    return replaced;
  }
}
