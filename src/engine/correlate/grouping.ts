import { type Finding, jointSeverity, raisedAt } from '../../../model/finding.js';
import { isAtLeast, type Severity } from '../../../model/severity.js';
import { incidentId } from '../ids.js';

export interface FindingLink {
  a: string;
  b: string;
  at: number;
}

export interface FindingGroup {
  id: string;
  findings: Finding[];
  /** The one that was raised first. */
  first: Finding;
  alertedAt: number | null;
}

export const byRaisedAt = (a: Finding, b: Finding): number => raisedAt(a) - raisedAt(b) || (a.id < b.id ? -1 : 1);

export function liveSeverity(findings: readonly Finding[], time?: number): Severity | undefined {
  return jointSeverity(
    findings.filter(
      ({ isShadow, liveAt }) => !isShadow && (liveAt === undefined || time === undefined || liveAt <= time),
    ),
    time,
  );
}

/** The times at which a finding came to weigh more: each rise in severity, and its leaving shadow. */
export function momentsOf({ steps, liveAt }: Finding): number[] {
  return [...steps.map(({ at }) => at), ...(liveAt === undefined ? [] : [liveAt])];
}

/** Which id survives a merge: that of the group that alerted first or, if neither has, that began first. */
function outranks(a: FindingGroup, b: FindingGroup): boolean {
  const [first, second] = [a.alertedAt ?? Number.POSITIVE_INFINITY, b.alertedAt ?? Number.POSITIVE_INFINITY];
  return first === second ? byRaisedAt(a.first, b.first) < 0 : first < second;
}

/**
 * Merges linked findings in order of event time, so that the result does not depend on the order of reporting.
 * Returns the final group, and the groups that had alerted by themselves before they were merged into it.
 */
export function groupFindings(
  findings: Finding[],
  links: readonly FindingLink[],
  alertAt: Severity,
): { main: FindingGroup; merged: FindingGroup[] } {
  const groupOf = new Map<string, FindingGroup>();
  for (const finding of findings) {
    groupOf.set(finding.id, { id: incidentId(finding.id), findings: [finding], first: finding, alertedAt: null });
  }
  const merged: FindingGroup[] = [];
  const steps = findings.flatMap((finding) => momentsOf(finding).map((at) => ({ a: finding.id, b: finding.id, at })));
  const moments = new Map<number, FindingLink[]>();
  for (const link of [...links, ...steps].sort((x, y) => x.at - y.at)) {
    moments.set(link.at, [...(moments.get(link.at) ?? []), link]);
  }

  for (const [time, changes] of moments) {
    for (const { a, b } of changes) {
      const [one, other] = [groupOf.get(a), groupOf.get(b)];
      if (!one || !other || one === other) continue;
      const [kept, lost] = outranks(one, other) ? [one, other] : [other, one];
      if (lost.alertedAt !== null) merged.push(lost);
      kept.findings.push(...lost.findings);
      if (byRaisedAt(lost.first, kept.first) < 0) kept.first = lost.first;
      for (const { id } of lost.findings) groupOf.set(id, kept);
    }
    for (const { a } of changes) {
      const group = groupOf.get(a);
      const severity = group?.alertedAt === null ? liveSeverity(group.findings, time) : undefined;
      if (group && severity && isAtLeast(severity, alertAt)) group.alertedAt = time;
    }
  }
  // Several groups remain only if a finding that linked them was evicted. All findings then go to the best one.
  const main = [...new Set(groupOf.values())].reduce((best, group) => (outranks(group, best) ? group : best));
  return { main: { ...main, findings: [...findings].sort(byRaisedAt) }, merged };
}
