import type { Severity } from '../../../model/severity.js';
import { counted } from '../../../model/wording.js';
import { estimateDistinct } from '../shard/stats/distinct.js';
import type { FolderStats } from '../shard/stats/folder-stats.js';
import { countLifetimes } from '../shard/stats/lifetimes.js';

const FINDING_POINTS: Record<Severity, number> = { info: 0, low: 10, medium: 45, high: 50, critical: 55 };
/** The factors below add at most this much, so a surface that alerted ranks above all that did not. */
const MAX_ABILITY_POINTS = 34;
const SANCTIONED_SHARE = 0.25;

type Factor = [applies: boolean, points: number, reason: string];

function factorsOf(stats: FolderStats): Factor[] {
  const writers = estimateDistinct(stats.writers);
  const { traces, inherited, unclaimed, handoffs } = stats;
  return [
    [stats.isPullThrough, 8, 'clients create entries in a pull-through cache'],
    [stats.anonymousWrites > 0, 7, 'anyone can write without an account'],
    [unclaimed > 0, 6, `${counted(unclaimed, 'write')} had no claim`],
    [inherited > 0, 4, `${counted(inherited, 'handoff')} outlived the author`],
    [stats.wordy * 2 > traces, 4, 'most names are free text'],
    [stats.listings > 0, 4, 'it is listed, so names alone can carry messages'],
    [writers > 1 && handoffs > 0, 4, `${counted(writers, 'writer')}, and what they leave is picked up`],
    [writers > 1 && handoffs === 0, 1, `${counted(writers, 'writer')}, but no pick-up was seen`],
    [writers === 1 && handoffs > 0, 1, 'one writer, whom others read'],
    [writers > 2 * stats.principals.length && stats.principals.length === 1, 2, 'the writers share one account'],
    [traces > 0 && countLifetimes(stats.lifetimes) === 0, 2, 'nothing was seen to be removed'],
  ];
}

/** A surface's risk score, with its reasons in order of weight. */
export function riskOf(stats: FolderStats, severity: Severity | undefined): { risk: number; reasons: string[] } {
  const factors = factorsOf(stats).filter(([applies]) => applies);
  const reasons = factors.map(([, , reason]) => reason);
  const total = factors.reduce((sum, [, points]) => sum + points, 0);
  let risk = Math.min(MAX_ABILITY_POINTS, total);
  if (stats.traces > 0 && stats.sanctioned === stats.traces) {
    risk = Math.round(risk * SANCTIONED_SHARE);
    reasons.unshift('coordination here is sanctioned');
  }
  if (severity && severity !== 'info') {
    risk += FINDING_POINTS[severity];
    reasons.unshift(`its findings come to ${severity} severity`);
  }
  return { risk, reasons };
}
