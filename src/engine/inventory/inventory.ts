import { type Finding, jointSeverity } from '../../../model/finding.js';
import { covers, parentOf, segmentsOf } from '../../../model/path.js';
import type { SurfaceRecord } from '../../../model/records.js';
import { keyOf } from '../../../model/state.js';
import { SECOND_MS } from '../../../model/time.js';
import { surfaceId } from '../ids.js';
import { estimateDistinct, unionOf } from '../shard/stats/distinct.js';
import {
  COUNTS,
  emptyRow,
  type FolderStats,
  folderStatsOf,
  MAX_PRINCIPALS,
  unionOfPrincipals,
} from '../shard/stats/folder-stats.js';
import { countLifetimes, medianLifetimeMs, mergeLifetimes } from '../shard/stats/lifetimes.js';
import { riskOf } from './risk.js';

/** More shared folders than this under one parent are listed as one surface, such as the shards of a cache. */
const MAX_SIBLINGS = 8;

interface FolderNode {
  stats: FolderStats;
  /** Findings name this prefix, so it is listed whatever else is true of it. */
  findings: Finding[];
}

export function addStats(into: FolderStats, from: FolderStats): void {
  for (const count of COUNTS) into[count] += from[count];
  into.writers = unionOf(into.writers, from.writers);
  into.readers = unionOf(into.readers, from.readers);
  into.principals = unionOfPrincipals(into.principals, from.principals);
  into.verbs = [...new Set([...into.verbs, ...from.verbs])];
  mergeLifetimes(into.lifetimes, from.lifetimes);
  into.isPullThrough ||= from.isPullThrough;
}

const isMeetingPlace = ({ writers, handoffs }: FolderStats): boolean => handoffs > 0 || writers.length > 1;

class FolderTree {
  readonly nodes = new Map<string, FolderNode>();

  at({ store, space }: { store: string; space: string }, prefix: string): FolderNode {
    const node = this.nodes.get(keyOf(store, prefix)) ?? {
      stats: folderStatsOf(emptyRow(store, space, prefix)),
      findings: [],
    };
    this.nodes.set(keyOf(store, prefix), node);
    return node;
  }

  /** From the deepest up, merges folders into their parent if actors do not meet there, or if too many siblings do. */
  prune(): void {
    const depthOf = (path: string): number => segmentsOf(path).length;
    const deepest = [...this.nodes.values()].reduce((most, { stats }) => Math.max(most, depthOf(stats.prefix)), 0);
    for (let depth = deepest; depth > 0; depth--) {
      const families = new Map<string, FolderNode[]>();
      for (const node of this.nodes.values()) {
        const { store, space, prefix } = node.stats;
        if (depthOf(prefix) !== depth || depth <= depthOf(space) || node.findings.length > 0) continue;
        const family = families.get(keyOf(store, parentOf(prefix))) ?? [];
        family.push(node);
        families.set(keyOf(store, parentOf(prefix)), family);
      }
      for (const family of families.values()) {
        const isCrowd = family.filter(({ stats }) => isMeetingPlace(stats)).length > MAX_SIBLINGS;
        for (const { stats } of family.filter((node) => isCrowd || !isMeetingPlace(node.stats))) {
          addStats(this.at(stats, parentOf(stats.prefix)).stats, stats);
          this.nodes.delete(keyOf(stats.store, stats.prefix));
        }
      }
    }
  }
}

function surfaceRecord({ stats, findings }: FolderNode): SurfaceRecord {
  const { store, prefix, handoffs, inherited, anonymousWrites, listings, traces, standing, principals } = stats;
  const lifetimeMs = medianLifetimeMs(stats.lifetimes);
  const [writers, readers] = [estimateDistinct(stats.writers), estimateDistinct(stats.readers)];
  return {
    type: 'surface',
    id: surfaceId(store, prefix),
    ...{ store, prefix, writers, readers, handoffs, inherited },
    principals: principals.slice(0, MAX_PRINCIPALS).sort(),
    ...(principals.length > MAX_PRINCIPALS && { morePrincipals: true }),
    anonymousWrites,
    verbs: stats.verbs.toSorted(),
    ...{ listings, traces, standing },
    lifetimeSeconds: lifetimeMs === undefined ? null : Math.round(lifetimeMs / SECOND_MS),
    ...(lifetimeMs !== undefined && { removals: countLifetimes(stats.lifetimes) }),
    ...{ claimed: stats.claimed, unclaimed: stats.unclaimed, sanctioned: stats.sanctioned },
    ...riskOf(stats, jointSeverity(findings)),
  };
}

/** Every place where actors could meet, at a sensible depth, the riskiest first. */
export function inventory(folders: readonly FolderStats[], findings: readonly Finding[]): SurfaceRecord[] {
  const tree = new FolderTree();
  // A board of nested folders is one surface: a folder that gave evidence is counted under the finding's prefix.
  const gathered = new Map<string, string>();
  for (const finding of findings.toSorted((a, b) => b.prefix.length - a.prefix.length)) {
    tree.at(finding, finding.prefix).findings.push(finding);
    for (const folder of finding.folders.filter((each) => covers(finding.prefix, each))) {
      gathered.set(keyOf(finding.store, folder), finding.prefix);
    }
  }
  for (const stats of folders.toSorted((a, b) => (a.prefix < b.prefix ? -1 : 1))) {
    const key = keyOf(stats.store, stats.prefix);
    const wider = gathered.get(key) ?? stats.prefix;
    addStats(tree.at(stats, wider).stats, stats);
    if (wider !== stats.prefix && tree.nodes.get(key)?.findings.length)
      addStats(tree.at(stats, stats.prefix).stats, stats);
  }
  tree.prune();
  return [...tree.nodes.values()]
    .filter((node) => node.findings.length > 0 || isMeetingPlace(node.stats))
    .map(surfaceRecord)
    .sort((a, b) => b.risk - a.risk || b.handoffs - a.handoffs || a.id.localeCompare(b.id));
}
