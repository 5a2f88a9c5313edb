import { useRef } from 'preact/hooks';
import type { IncidentRef } from '../../src/server/api/schemas/incidents.js';
import { useKept } from '../place.js';

/** The selected incidents, each with the revision that was shown when it was selected. No poll changes it. */
export interface Selection {
  refs: IncidentRef[];
  has(id: string): boolean;
  set(refs: readonly IncidentRef[]): void;
  /** With `isRange`, the rows since the one that was toggled before follow it. */
  toggle(id: string, isRange?: boolean): void;
}

/** A new `scope` clears the selection, so that nothing stays selected that a new filter hides. */
export function useSelection(scope: string, rows: readonly IncidentRef[]): Selection {
  const [revisions, keep] = useKept('selection', scope, new Map<string, string>());
  const anchor = useRef<string>(undefined);
  const toggle = (id: string, isRange = false): void => {
    const [here = -1, there = -1] = [id, anchor.current].map((end) => rows.findIndex((row) => row.id === end));
    const other = isRange && there >= 0 ? there : here;
    const next = new Map(revisions);
    for (const row of rows.slice(Math.min(here, other), Math.max(here, other) + 1)) {
      if (revisions.has(id)) next.delete(row.id);
      else next.set(row.id, row.revision);
    }
    anchor.current = id;
    keep(next);
  };
  return {
    refs: Array.from(revisions, ([id, revision]) => ({ id, revision })),
    has: (id) => revisions.has(id),
    set: (refs) => keep(new Map(refs.map(({ id, revision }) => [id, revision]))),
    toggle,
  };
}
