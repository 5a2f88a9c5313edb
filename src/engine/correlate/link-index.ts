import type { Finding } from '../../../model/finding.js';
import { parentOf } from '../../../model/path.js';
import { keyOf, type Table } from '../../../model/state.js';
import { isStrong } from './records/key-findings.js';
import { traitIndexOf } from './trait-index.js';

/** The index is rebuilt at this many findings, which removes those that their table has evicted. */
const MAX_INDEXED = 60_000;

function foldersAbove(prefix: string): string[] {
  const folders: string[] = [];
  for (let folder = prefix; folder !== '/'; folders.push(folder)) folder = parentOf(folder);
  return folders;
}

const at = ({ store, space }: Finding, folder: string): string => keyOf('at', store, space, folder);
const below = ({ store, space }: Finding, folder: string): string => keyOf('below', store, space, folder);

function groupsOfStrong(finding: Finding): string[] {
  if (!isStrong(finding)) return [];
  const { runs, handles } = traitIndexOf(finding);
  return [keyOf('strong', finding.store, finding.space), ...runs, ...handles];
}

/**
 * Finds the candidates for a link to a finding: those above and below it and, if it is strong, the strong ones in its
 * space or with a run or handle in common. So the work for one board does not grow with the number of others.
 */
export class LinkIndex {
  private groups = new Map<string, Set<string>>();
  private indexed = new Set<string>();

  constructor(private readonly findings: Table<Finding>) {
    this.rebuild();
  }

  /** Call this whenever a finding is raised, becomes more severe or gains a trait. */
  add(finding: Finding): void {
    const { prefix } = finding;
    const groups = groupsOfStrong(finding);
    if (!this.indexed.has(finding.id))
      groups.push(at(finding, prefix), ...foldersAbove(prefix).map((each) => below(finding, each)));
    for (const key of groups) this.groups.set(key, (this.groups.get(key) ?? new Set<string>()).add(finding.id));
    if (this.indexed.add(finding.id).size > MAX_INDEXED) this.rebuild();
  }

  candidatesFor(finding: Finding): Finding[] {
    const { prefix } = finding;
    const nested = [below(finding, prefix), ...[prefix, ...foldersAbove(prefix)].map((each) => at(finding, each))];
    const ids = new Set<string>();
    for (const key of [...nested, ...groupsOfStrong(finding)]) for (const id of this.groups.get(key) ?? []) ids.add(id);
    if (finding.returnOf !== undefined) ids.add(finding.returnOf);
    return [...ids].flatMap((id) => this.findings.get(id) ?? []);
  }

  /** Removes the findings that are no longer in their table. */
  rebuild(): void {
    this.groups = new Map();
    this.indexed = new Set();
    for (const finding of this.findings.values()) this.add(finding);
  }
}
