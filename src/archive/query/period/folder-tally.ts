import type { Act } from '../../../../model/act.js';
import { type Actor, isRun } from '../../../../model/actor.js';
import { type Event, leavesTrace } from '../../../../model/event.js';
import { isWordy } from '../../../../model/name.js';
import { detached, keyOf } from '../../../../model/state.js';
import { addStats } from '../../../engine/inventory/inventory.js';
import { isCacheFill } from '../../../engine/shard/act-builder.js';
import { containerOf } from '../../../engine/shard/places.js';
import { addDistinct } from '../../../engine/shard/stats/distinct.js';
import { emptyRow, type FolderStats, folderStatsOf, MAX_PRINCIPALS } from '../../../engine/shard/stats/folder-stats.js';
import { AccountNames } from './account-names.js';

/** Each kind of row has its own budget, so that a cache's hashes cannot push out a folder with a name. */
export const MAX_FOLDERS = { named: 100_000, generated: 50_000 };
const MAX_ACCOUNTS = 1024;

/** What happened in one folder during a period. */
export interface PeriodFolder extends FolderStats {
  /** The folder that the inventory counts it under. If that is not `prefix`, this one has a generated name. */
  folder: string;
  firstAt: number;
  accounts: string[];
  fleetWrites: number;
  /** Handoffs from one run of the fleet to another. */
  fleetHandoffs: number;
}

export type IsInFleet = (actor: Actor, principal: string | undefined) => boolean;

function emptyFolder(store: string, space: string, prefix: string, folder = prefix): PeriodFolder {
  const firstAt = Number.POSITIVE_INFINITY;
  const own = { folder, firstAt, accounts: [], fleetWrites: 0, fleetHandoffs: 0 };
  return Object.assign(folderStatsOf(emptyRow(store, space, prefix)), own);
}

/** The sum of folders of one store. It leaves out `accounts`. */
export function sumOf(prefix: string, folders: readonly PeriodFolder[]): PeriodFolder {
  const [{ store, space }] = folders as [PeriodFolder];
  const sum = emptyFolder(store, space, prefix);
  for (const folder of folders) {
    addStats(sum, folder);
    sum.firstAt = Math.min(sum.firstAt, folder.firstAt);
    sum.fleetWrites += folder.fleetWrites;
    sum.fleetHandoffs += folder.fleetHandoffs;
  }
  return sum;
}

/** The inventory's folder, or the one with a generated name right below it, if the event is in such a one. */
export function narrowFolderOf(event: Event, folder: string): string {
  const container = containerOf(event);
  return container.startsWith(folder)
    ? container.slice(0, container.indexOf('/', folder.length) + 1) || folder
    : folder;
}

/**
 * Counts a period's acts by folder, as the engine counts all acts. Unlike the engine it keeps a folder such as
 * `/out/run-17/` apart from `/out/`, so that one in which runs meet stands out from those beside it.
 */
export class FolderTally {
  /** The kinds of row that ran out. */
  readonly overflowed = new Set<keyof typeof MAX_FOLDERS>();
  readonly accounts = new Map<string, AccountNames>();
  private readonly rows = new Map<string, PeriodFolder>();
  private readonly sizes = { named: 0, generated: 0 };

  constructor(private readonly isInFleet: IsInFleet) {}

  all(): PeriodFolder[] {
    return [...this.rows.values()];
  }

  takeWrite(act: Act): void {
    const { event, actor, claim } = act;
    if (event.outcome !== 'ok' || !leavesTrace(event.op) || isCacheFill(event, actor)) return;
    const row = this.rowOf(act, act.folder);
    if (!row) return;
    addDistinct(row.writers, actor.id);
    row.traces++;
    row.firstAt = Math.min(row.firstAt, event.time);
    if (act.left && isWordy(act.entry.name) && act.entry.name.form !== 'payload') row.wordy++;
    if (act.isSanctioned) row.sanctioned++;
    else if (claim !== 'unknown') row[claim]++;
    if (this.isInFleet(actor, event.principal)) row.fleetWrites++;
    if (event.pullThrough) row.isPullThrough = true;
    if (!row.verbs.includes(event.op)) row.verbs.push(event.op);
    if (event.principal === undefined) row.anonymousWrites++;
    else this.addAccount(row, event.principal);
  }

  takeLook(act: Act): void {
    const { event, actor } = act;
    const listed = event.op === 'list' && !act.isRevised && this.rowOf(act, act.folder, false);
    if (listed) listed.listings++;
    for (const { trace, isFirst, isInherited } of act.handoffs) {
      const row = isFirst && this.rowOf(act, trace.folder);
      if (!row) continue;
      addDistinct(row.readers, actor.id);
      row.handoffs++;
      row.firstAt = Math.min(row.firstAt, event.time);
      if (isInherited) row.inherited++;
      if (this.isInFleet(actor, event.principal) && this.isInFleet(trace.author, accountIn(trace.author)))
        row.fleetHandoffs++;
    }
  }

  private addAccount(row: PeriodFolder, principal: string): void {
    if (row.principals.includes(principal)) return;
    if (row.principals.length <= MAX_PRINCIPALS) row.principals.push(detached(principal));
    const names = this.accounts.get(row.store) ?? new AccountNames();
    this.accounts.set(row.store, names);
    const name = names.add(principal);
    if (row.accounts.length < MAX_ACCOUNTS && !row.accounts.includes(name)) row.accounts.push(detached(name));
  }

  /** A row that is not `isNeeded` may take only half of the budget, so that a crawler's listings cannot use it up. */
  private rowOf({ event, space, folder: own }: Act, folder: string, isNeeded = true): PeriodFolder | undefined {
    const open = (prefix: string): PeriodFolder | undefined => {
      const known = this.rows.get(keyOf(event.store, prefix));
      if (known) return known;
      const kind = prefix === folder ? 'named' : 'generated';
      if (this.sizes[kind] >= MAX_FOLDERS[kind] / (isNeeded ? 1 : 2)) {
        if (isNeeded) this.overflowed.add(kind);
        return undefined;
      }
      const row = emptyFolder(event.store, space, detached(prefix), folder);
      this.sizes[kind]++;
      this.rows.set(keyOf(event.store, row.prefix), row);
      return row;
    };
    // A listing also picks up the folder's own trace, which belongs to the folder above.
    return (folder === own ? open(narrowFolderOf(event, folder)) : undefined) ?? open(folder);
  }
}

/** A trace keeps its author, and not the event. An actor that is no run has its account in its id. */
function accountIn(actor: Actor): string | undefined {
  if (isRun(actor) || actor.id === actor.address) return undefined;
  return actor.address === undefined ? actor.id : actor.id.slice(0, -actor.address.length - 1);
}
