import { isWithinReach, parentOf, segmentsOf } from '../../../../model/path.js';
import { isAtLeast, type Severity } from '../../../../model/severity.js';
import { MAX_IDLE_MS, MAX_PAUSE_MS } from '../../finding-timeouts.js';
import type { BoardState } from './board-state.js';

export interface OpenFinding {
  id: string;
  sign: string;
  prefix: string;
  severity: Severity;
  lastAt: number;
  /** How many events it has cited. The first release did not save this. */
  cited?: number;
  /** The time of its earliest evidence. The first release did not save this. */
  since?: number;
  /** The steps in the longest chain of its verdicts. */
  hops?: number;
  /** Only for a sign about traces. */
  board?: BoardState;
}

export const boardsOf = (findings: OpenFinding[]): BoardState[] => findings.flatMap(({ board }) => board ?? []);
export const isSuspect = (open: OpenFinding): boolean => open.board !== undefined && isAtLeast(open.severity, 'low');

export const isBoard = (open: OpenFinding): boolean => open.board !== undefined && isAtLeast(open.severity, 'medium');

/** Whether a finding is a board that has fallen silent. It affects no verdict, but it can be wiped or resume. */
export function isPaused(open: OpenFinding, time: number): boolean {
  return isBoard(open) && time - open.lastAt > MAX_IDLE_MS && time - open.lastAt <= MAX_PAUSE_MS;
}

/** The prefixes of strong findings about traces. Two sibling boards also make their parent one, as its threads. */
function boardsAmong(suspects: readonly OpenFinding[], space: string): string[] {
  const boards = new Set(suspects.filter(isBoard).map(({ prefix }) => prefix));
  const parents = [...boards].filter((prefix) => segmentsOf(prefix).length > segmentsOf(space).length).map(parentOf);
  return [...boards, ...parents.filter((parent, index) => parents.indexOf(parent) < index)];
}

/** A cache of what every event asks about its space's open findings. It is valid until one opens, worsens or closes. */
export class OpenView {
  readonly open: readonly OpenFinding[];
  readonly boards: readonly string[];
  private readonly suspects: readonly OpenFinding[];
  private readonly prefixes = new Map<string, string[]>();
  private after = Number.NEGATIVE_INFINITY;
  private until = Number.POSITIVE_INFINITY;

  constructor(all: readonly OpenFinding[], space: string, time: number) {
    for (const { lastAt } of all) {
      if (time - lastAt <= MAX_IDLE_MS) this.until = Math.min(this.until, lastAt + MAX_IDLE_MS);
      else this.after = Math.max(this.after, lastAt + MAX_IDLE_MS);
    }
    this.open = all.filter(({ lastAt }) => time - lastAt <= MAX_IDLE_MS);
    this.suspects = this.open.filter(isSuspect);
    this.boards = this.suspects.length > 0 ? boardsAmong(this.suspects, space) : [];
  }

  /** Whether the same findings are open at another time. */
  isValidAt(time: number): boolean {
    return time > this.after && time <= this.until;
  }

  prefixesOf(sign: string): readonly string[] {
    let prefixes = this.prefixes.get(sign);
    if (!prefixes) {
      prefixes = this.open.filter((open) => open.sign === sign).map(({ prefix }) => prefix);
      this.prefixes.set(sign, prefixes);
    }
    return prefixes;
  }

  at(sign: string, prefix: string): OpenFinding | undefined {
    return this.open.find((open) => open.sign === sign && open.prefix === prefix);
  }

  suspectSurface(folder: string): string | undefined {
    let widest: string | undefined;
    for (const prefix of this.boards) {
      if (prefix.length < (widest?.length ?? Number.POSITIVE_INFINITY) && isWithinReach(prefix, folder))
        widest = prefix;
    }
    return widest ?? this.suspects.find(({ prefix }) => prefix === folder)?.prefix;
  }
}

export const NOTHING_OPEN = new OpenView([], '/', 0);
