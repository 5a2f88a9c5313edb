import type { Act } from '../../model/act.js';
import type { OpenFindings } from '../../model/detector.js';
import type { Evidence, Sign, Verdict } from '../../model/finding.js';
import type { Hash } from '../../model/hash.js';
import { pairMemo } from '../../model/memo.js';
import { covers, parentOf, SURFACE_REACH, segmentsOf } from '../../model/path.js';
import { folderKeyOf } from '../../model/site.js';
import type { Table, Tables } from '../../model/state.js';
import {
  addToWindow,
  deferIfThrottled,
  type EvidenceWindow,
  type KeyedEvidence,
  markCited,
  newEvidenceWindow,
  throttleIfBurst,
} from './evidence-window.js';
import { FolderFloods, folderPriority } from './folder-floods.js';

const MAX_WINDOWS = 6000;
/** A parent folder is the surface only if this many items lie outside the busiest folder in it. */
const MIN_SPREAD = 2;

export interface FolderRule<Item extends KeyedEvidence> {
  sign: Sign;
  /** Evaluates one folder's evidence, oldest first. The last item is the new one. */
  evaluate(witnesses: readonly Item[], context: { store: string; isOpen: boolean }): Verdict<Item> | undefined;
}

interface FolderWindow<Item> {
  scope: string;
  window: EvidenceWindow<Item>;
}

/** A folder and the (up to two) folders above it within its space, narrowest first. Each could be its surface. */
export const enclosingFolders = pairMemo(MAX_WINDOWS, (space, folder): readonly string[] => {
  const above = Math.min(SURFACE_REACH, segmentsOf(folder).length - segmentsOf(space).length);
  const scopes = [folder];
  for (let scope = folder; scopes.length <= above; scopes.push(scope)) scope = parentOf(scope);
  return scopes;
});

/**
 * Collects evidence in a window for each folder, and evaluates a rule on it. An item also counts in the two folders
 * above its own, and the narrowest folder that satisfies the rule is reported. So notes in `/mail/ann/` and
 * `/mail/bob/` give one finding at `/mail/`, while a board beside a busy cache is reported by itself.
 */
export class FolderAggregator<Item extends KeyedEvidence> {
  private readonly windows: Table<EvidenceWindow<Item>, Hash>;
  private readonly floods: FolderFloods;
  private readonly findings: OpenFindings;

  constructor(
    context: { tables: Tables; findings: OpenFindings },
    name: string,
    private readonly rule: FolderRule<Item>,
  ) {
    this.findings = context.findings;
    this.floods = new FolderFloods(context.tables, name);
    this.windows = context.tables.openByHash(name, MAX_WINDOWS, (window) =>
      folderPriority(window.witnesses, window.isFlood),
    );
  }

  /** Stores the item itself, not a copy. A live item with the same key wins, unless `isBetter` says to replace it. */
  add(act: Act, item: Item, windowMs: number, isBetter: (earlier: Item) => boolean = () => false): void {
    const { time } = act.event;
    const tornDownAt = this.findings.teardownsIn(act);
    const oldest = time - windowMs;
    const isLive = ({ event, folder }: Item): boolean => event.time > oldest && event.time > tornDownAt(folder);
    const earlier = this.windows.get(folderKeyOf(act, item.folder))?.witnesses.findLast(({ key }) => key === item.key);
    if (earlier && isLive(earlier) && !isBetter(earlier)) return;

    const scopes = enclosingFolders(act.space, item.folder);
    // Only a known board is ever throttled, so no first alert waits.
    const isOnBoard = this.findings.boardsIn(act).some((prefix) => scopes.includes(prefix));
    const due: FolderWindow<Item>[] = [];
    for (const scope of scopes) {
      const key = folderKeyOf(act, scope);
      const window = this.windows.get(key) ?? newEvidenceWindow();
      if (!(isOnBoard && deferIfThrottled(window, item))) {
        addToWindow(window, item, isLive);
        if (window.witnesses.length === 1) window.isFlood = this.floods.countNewFolder(item);
        due.push({ scope, window });
      }
      this.windows.set(key, window);
    }
    if (due.length > 0) this.applyRule(act, item.folder, due);
    if (isOnBoard) for (const { window } of due) throttleIfBurst(window, time);
  }

  private applyRule(act: Act, ownFolder: string, windows: FolderWindow<Item>[]): void {
    const { sign } = this.rule;
    const open = this.findings.prefixesOf(sign, act);
    const boards = this.findings.boardsIn(act);
    const owner =
      windows.findLast(({ scope }) => boards.includes(scope)) ?? windows.find(({ scope }) => open.includes(scope));
    for (const { scope, window } of owner ? [owner] : windows) {
      const all = window.witnesses;
      // The evidence of a known board must not make its parent folder look like a board too.
      const narrower = owner ? [] : boards.filter((prefix) => covers(scope, prefix));
      const isOwn = ({ folder }: Item, index: number): boolean =>
        index === all.length - 1 || !narrower.some((prefix) => covers(prefix, folder));
      const witnesses = narrower.length > 0 ? all.filter(isOwn) : all;
      const isWider = !owner && scope !== ownFolder;
      if (isWider && !isSpread(witnesses)) continue;
      const verdict = this.rule.evaluate(witnesses, { store: act.event.store, isOpen: open.includes(scope) });
      if (!verdict || (isWider && !isSpread(verdict.witnesses))) continue;

      const fresh = markCited(window, sign.name, verdict.witnesses);
      if (fresh.length > 0) this.findings.report(sign, act, scope, { ...verdict, witnesses: fresh });
      return;
    }
  }
}

function isSpread(witnesses: readonly Evidence[]): boolean {
  // If one folder holds nearly all the items, it holds one of the first few, so only those need checking.
  const hasEnoughOutside = ({ folder }: Evidence): boolean => {
    let outside = 0;
    return witnesses.some((other) => other.folder !== folder && ++outside >= MIN_SPREAD);
  };
  return witnesses.length > 0 && witnesses.slice(0, MIN_SPREAD).every(hasEnoughOutside);
}
