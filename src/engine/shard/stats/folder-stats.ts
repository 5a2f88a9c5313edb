import type { Act, Trace } from '../../../../model/act.js';
import type { Actor } from '../../../../model/actor.js';
import type { Event, Op } from '../../../../model/event.js';
import type { Place } from '../../../../model/finding.js';
import { type Hash, placeHash } from '../../../../model/hash.js';
import { asFolder, covers } from '../../../../model/path.js';
import { folderKeyOf, idHashOf } from '../../../../model/site.js';
import { detached, type Table, type Tables } from '../../../../model/state.js';
import type { LedgerPath } from '../ledger/ledger-path.js';
import { addShortHash, type Distinct, unionOf } from './distinct.js';
import { addLifetimes, type Lifetimes } from './lifetimes.js';

const MAX_FOLDERS = 50_000;
const MAX_RECENT_ACTORS = 32;
const MAX_RECENT_PRINCIPALS = 16;
const MAX_RECENT_LIFETIMES = 16;
export const MAX_PRINCIPALS = 256;

export const COUNTS = [
  'traces',
  'wordy',
  'standing',
  'anonymousWrites',
  'listings',
  'handoffs',
  'inherited',
  'claimed',
  'unclaimed',
  'sanctioned',
] as const;

/** A folder's saved row. It is written whenever a count changes, so its lists hold only what is recent. */
export interface FolderRow extends Record<(typeof COUNTS)[number], number> {
  store: string;
  space: string;
  prefix: string;
  writers: Distinct;
  readers: Distinct;
  principals: string[];
  verbs: Op[];
  lifetimesMs: number[];
  isPullThrough: boolean;
}

/** What has overflowed from a folder's row. Each part has a table of its own, under the row's key. */
export interface FolderOverflow {
  writers: Distinct;
  readers: Distinct;
  principals: string[];
  lifetimes: Lifetimes;
}

export const FOLDERS_TABLE = 'folder-stats';
export const OVERFLOW_PARTS = ['writers', 'readers', 'principals', 'lifetimes'] as const;
export const overflowTableOf = (part: keyof FolderOverflow): string => `folder-${part}`;

/** What has happened in one folder since something was first left there. */
export type FolderStats = Omit<FolderRow, 'lifetimesMs'> & FolderOverflow;

/** Keeps one more than MAX_PRINCIPALS, which shows that the list was cut. */
export function unionOfPrincipals(a: readonly string[], b: readonly string[]): string[] {
  return [...new Set([...a, ...b])].slice(0, MAX_PRINCIPALS + 1);
}

export function folderStatsOf({ lifetimesMs, ...row }: FolderRow, overflow: Partial<FolderOverflow> = {}): FolderStats {
  return {
    ...row,
    writers: unionOf(overflow.writers ?? [], row.writers),
    readers: unionOf(overflow.readers ?? [], row.readers),
    principals: unionOfPrincipals(overflow.principals ?? [], row.principals),
    lifetimes: addLifetimes({ ...overflow.lifetimes }, lifetimesMs),
  };
}

export function emptyRow(store: string, space: string, prefix: string): FolderRow {
  return {
    store,
    space,
    prefix,
    traces: 0,
    wordy: 0,
    standing: 0,
    anonymousWrites: 0,
    listings: 0,
    handoffs: 0,
    inherited: 0,
    claimed: 0,
    unclaimed: 0,
    sanctioned: 0,
    writers: [],
    readers: [],
    principals: [],
    verbs: [],
    lifetimesMs: [],
    isPullThrough: false,
  };
}

function decrementStanding(stats: FolderRow): void {
  stats.standing = Math.max(0, stats.standing - 1);
}

type ActorRole = 'writers' | 'readers';

/** Counts what happens in each folder, for the inventory of surfaces. No verdict depends on it. */
export class FolderCounts {
  private readonly folders: Table<FolderRow, Hash>;
  private readonly overflow: { [Part in keyof FolderOverflow]: Table<FolderOverflow[Part], Hash> };

  constructor(tables: Tables, isOnBoard: (place: Place) => boolean) {
    const priority = (stats: FolderRow): number => Number(stats.handoffs > 0) + Number(stats.unclaimed > 0);
    this.folders = tables.openByHash(FOLDERS_TABLE, MAX_FOLDERS, priority);
    this.overflow = {
      writers: tables.openByHash(overflowTableOf('writers'), MAX_FOLDERS),
      readers: tables.openByHash(overflowTableOf('readers'), MAX_FOLDERS),
      principals: tables.openByHash(overflowTableOf('principals'), MAX_FOLDERS),
      lifetimes: tables.openByHash(overflowTableOf('lifetimes'), MAX_FOLDERS),
    };
    this.folders.setAgeRule({
      isForReports: true,
      stays: (stats) => stats.unclaimed > 0 || isOnBoard(stats),
      onAged: (rows) => {
        for (const table of Object.values(this.overflow)) for (const [key] of rows) table.delete(key);
      },
    });
  }

  all(): FolderStats[] {
    const whole = (row: FolderRow): FolderStats => {
      const key = placeHash(row.store, row.prefix);
      return folderStatsOf(row, Object.fromEntries(OVERFLOW_PARTS.map((part) => [part, this.overflow[part].get(key)])));
    };
    return Array.from(this.folders.values(), whole).sort((a, b) =>
      a.prefix < b.prefix || (a.prefix === b.prefix && a.store < b.store) ? -1 : 1,
    );
  }

  countWrite(act: Act, isWordy: boolean): void {
    const { event, actor, space, folder, claim, isSanctioned } = act;
    const key = folderKeyOf(act);
    const stats = this.folders.get(key) ?? emptyRow(event.store, space, folder);
    this.addActor(key, stats, 'writers', actor);
    stats.traces++;
    if (isWordy) stats.wordy++;
    if (isSanctioned) stats.sanctioned++;
    else if (claim !== 'unknown') stats[claim]++;
    if (event.pullThrough) stats.isPullThrough = true;
    if (!stats.verbs.includes(event.op)) stats.verbs.push(event.op);
    if (event.principal === undefined) stats.anonymousWrites++;
    else if (!stats.principals.includes(event.principal)) this.addPrincipal(key, stats, event.principal);
    this.folders.set(key, stats);
  }

  /** Counts a trace that was put in its folder, perhaps replacing another. */
  countPlaced({ store, space }: LedgerPath, { folder, author }: Trace, replaced: Trace | undefined): void {
    if (replaced?.folder === folder) return;
    if (replaced) this.change(store, replaced.folder, decrementStanding);
    const key = placeHash(store, folder);
    let stats = this.folders.get(key);
    if (!stats) {
      stats = emptyRow(store, space, folder);
      this.addActor(key, stats, 'writers', author);
    }
    stats.standing++;
    this.folders.set(key, stats);
  }

  countHandoffs(act: Act): void {
    const { event, actor, folder, handoffs, isRevised } = act;
    if (event.op === 'list' && !isRevised) this.change(event.store, folder, (stats) => stats.listings++);
    for (const { trace, isFirst, isInherited } of handoffs) {
      if (!isFirst) continue;
      const key = folderKeyOf(act, trace.folder);
      const stats = this.folders.get(key);
      if (!stats) continue;
      this.addActor(key, stats, 'readers', actor);
      stats.handoffs++;
      if (isInherited) stats.inherited++;
      this.folders.set(key, stats);
    }
  }

  countRemoved(event: Event, path: string, traces: readonly Trace[]): void {
    for (const trace of traces) {
      this.change(event.store, trace.folder, (stats) => {
        // A deleted folder is empty, even if the ledger had evicted some of its traces and so could not report them.
        if (covers(asFolder(path), stats.prefix)) stats.standing = 0;
        else decrementStanding(stats);
        if (event.op === 'delete') this.addLifetime(stats, Math.max(0, event.time - trace.time));
      });
    }
  }

  private addActor(key: Hash, stats: FolderRow, role: ActorRole, actor: Actor): void {
    const recent = stats[role];
    addShortHash(recent, idHashOf(actor));
    if (recent.length < MAX_RECENT_ACTORS) return;
    const earlier = this.overflow[role].get(key) ?? [];
    const everyone = unionOf(earlier, recent.splice(0));
    if (everyone !== earlier) this.overflow[role].set(key, everyone);
  }

  private addPrincipal(key: Hash, { principals }: FolderRow, principal: string): void {
    if (principals.push(detached(principal)) <= MAX_RECENT_PRINCIPALS) return;
    const recent = principals.splice(0);
    const earlier = this.overflow.principals.get(key) ?? [];
    if (earlier.length > MAX_PRINCIPALS) return;
    const all = unionOfPrincipals(earlier, recent);
    if (all.length > earlier.length) this.overflow.principals.set(key, all);
  }

  private addLifetime({ store, prefix, lifetimesMs }: FolderRow, lifetimeMs: number): void {
    if (lifetimesMs.push(lifetimeMs) < MAX_RECENT_LIFETIMES) return;
    const key = placeHash(store, prefix);
    this.overflow.lifetimes.set(key, addLifetimes(this.overflow.lifetimes.get(key) ?? {}, lifetimesMs.splice(0)));
  }

  private change(store: string, folder: string, change: (stats: FolderRow) => void): void {
    const key = placeHash(store, folder);
    const stats = this.folders.get(key);
    if (!stats) return;
    change(stats);
    this.folders.set(key, stats);
  }
}
