import { type Actor, isRun, namesOf, runNameOf } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { lastSegmentOf } from '../../../model/path.js';
import type { Tables } from '../../../model/state.js';
import { Forgotten } from './forgotten.js';
import { CLOCK_SLACK_MS, type RunLife } from './run-life.js';

const SCOPE = 'runs';

/** Notes the addresses, accounts and names of runs that were dropped, since a write from one of them may be the run's. */
export class ForgottenRuns {
  private readonly forgotten: Forgotten;

  constructor(tables: Tables) {
    this.forgotten = new Forgotten(tables, 'runs');
  }

  add({ run, start, end, addresses = [], principals = [], hasAddress }: RunLife): void {
    const from = start - CLOCK_SLACK_MS;
    if (end !== undefined) {
      this.forgotten.addPast(SCOPE, { from, until: end + CLOCK_SLACK_MS });
      return;
    }
    // Runs with addresses often share an account, which then says nothing about any one of them.
    const subjects = [lastSegmentOf(run), ...(hasAddress ? addresses : principals)];
    for (const subject of subjects) this.forgotten.add(SCOPE, subject, { from });
  }

  /** For an actor that is no known run. If the feed once named it, it is among the ended runs that were dropped. */
  hasEnded(actor: Actor): boolean {
    return isRun(actor) && !actor.namedBy && this.forgotten.hasPast(SCOPE);
  }

  /** For an actor that is no known run. */
  mayInclude(actor: Actor, { address = '', principal, time }: Event): boolean {
    if (this.forgotten.isEmpty) return false;
    const subjects = [address, ...namesOf(principal), lastSegmentOf(runNameOf(actor) ?? '')];
    return subjects.some((subject) => this.forgotten.mayInclude(SCOPE, subject, time));
  }
}
