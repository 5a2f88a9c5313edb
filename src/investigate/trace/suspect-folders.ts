import type { Act } from '../../../model/act.js';
import { keyOf } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';

/** A board's first notes come before its finding, but seldom by more than the detectors look back. */
const MAX_LEAD_MS = 6 * HOUR_MS;
const MAX_FOLDERS = 300_000;

/**
 * The folders that a finding was about. A finding on a surface covers the folders below it too, so those that were in
 * use long before it, or that hold only claimed writes, are left out: they are ordinary work beside a board.
 */
export class SuspectFolders {
  private readonly suspects = new Set<string>();
  private readonly firstWrites = new Map<string, number>();
  private readonly firstSuspicions = new Map<string, number>();

  take({ event: { store, time }, folder, surface, isSuspect, left, claim }: Act): void {
    if (!left && !isSuspect) return;
    const key = keyOf(store, folder);
    const usedSince = left ? firstTime(this.firstWrites, key, time) : time;
    if (!isSuspect) return;
    const suspectSince = firstTime(this.firstSuspicions, keyOf(store, surface), time);
    const isPart = folder === surface || (left && claim !== 'claimed' && usedSince >= suspectSince - MAX_LEAD_MS);
    if (isPart && this.suspects.size < MAX_FOLDERS) this.suspects.add(key);
  }

  has(store: string, folder: string): boolean {
    return this.suspects.has(keyOf(store, folder));
  }
}

function firstTime(times: Map<string, number>, key: string, time: number): number {
  if (!times.has(key) && times.size < MAX_FOLDERS) times.set(key, time);
  return times.get(key) ?? time;
}
