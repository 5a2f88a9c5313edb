// What each stage of a drill proved or, if it failed, the likely cause and its fix.

import type { DrillDelivery, DrillSighting, DrillStage, DrillVerdict } from '../../../model/drill.js';
import { isAtLeast } from '../../../model/severity.js';
import { counted, listed } from '../../../model/wording.js';
import type { DrillPlan } from './plan.js';
import type { DrillProgress } from './progress.js';

export type StageOutcome = Pick<DrillStage, 'passed' | 'detail' | 'fix'>;
type Log = DrillProgress['log'];

const MAX_LISTED = 8;
const WAIT_LONGER = 'raise --timeout or access.drillTimeout';
const FIX_FORMAT =
  'Make the server\'s log format and the store\'s "format" agree. "spoor parse" shows what becomes of a line.';

const passed = (detail: string): StageOutcome => ({ passed: true, detail });
const failed = (detail: string, fix: string): StageOutcome => ({ passed: false, detail, fix });
const asSentence = (text: string): string => text.replace(/\.?$/, '.');
const distinct = (items: string[]): string => listed([...new Set(items)], MAX_LISTED);

export const writesIn = ({ board }: DrillPlan): number => board.filter(({ op }) => op === 'write').length;

/** Why the drill's lines did not become events, if there is a sign that they arrived. */
export function unparsed(before: Log, now: Log, plan: DrillPlan): StageOutcome | undefined {
  const [used, rejected, ignored] = [
    now.used - before.used,
    now.rejected - before.rejected,
    now.ignored - before.ignored,
  ];
  if (now.lastReject && (now.lastReject.isOurs || (rejected > 0 && (used === 0 || rejected > writesIn(plan)))))
    return failed(
      `The parser rejected ${counted(rejected, 'line')}. The last: ${asSentence(now.lastReject.reason)}`,
      FIX_FORMAT,
    );
  if (used > 0 || ignored <= writesIn(plan)) return undefined;
  return failed(`The parser ignored ${counted(ignored, 'line')}, and made no event of any.`, FIX_FORMAT);
}

/** Why the drill's lines did not arrive. */
export function unlogged(before: Log, { log, sighting }: DrillProgress, plan: DrillPlan): StageOutcome {
  const { sources, errors, unreadBytes, used } = log;
  if (sources.length === 0)
    return failed('Nothing reads a log of this store.', 'Give the store a source, or start its collector.');
  if (errors.length > 0)
    return failed(
      `The log cannot be read: ${asSentence(distinct(errors))}`,
      'Turn the log on, or correct the source. "spoor check" tries it.',
    );
  if (unreadBytes > 0)
    return failed(
      `The log has ${counted(unreadBytes, 'byte')} yet to be read.`,
      `Let spoor catch up, or ${WAIT_LONGER}.`,
    );
  const late = `If the log is buffered or comes in batches, ${WAIT_LONGER}.`;
  if (sighting) {
    return failed(
      `The log shows only ${sighting.steps.write} of the board's ${writesIn(plan)} writes.`,
      `Check that the log is not sampled, and that spoor reads the log of every server behind access.url. ${late}`,
    );
  }
  if (used === before.used) {
    return failed(
      `No request has come from ${distinct(sources)} since the drill began.`,
      `Turn the server's access log on, and check that it is written to where the source reads. ${late}`,
    );
  }
  return failed(
    `The log brought ${counted(used - before.used, 'other request')}, and none of the drill's.`,
    `Check that the server logs ${plan.folder}, and that access.url is the server whose log this is. ${late}`,
  );
}

/** How the drill's first write was misread, if it was. */
export function misread({ first }: DrillSighting, { registration, start, board }: DrillPlan): StageOutcome | undefined {
  if (first.store !== registration.store) {
    return failed(
      `The write turned up in the log of the store ${first.store}.`,
      `Set access.url to the server whose log ${registration.store} reads.`,
    );
  }
  if (first.path !== start && board.every(({ path }) => path !== first.path)) {
    return failed(
      `The drill wrote ${start}, and the log has ${first.path}.`,
      "access.url must be the address below which the log's paths lie, and access.drill a path as the log has it.",
    );
  }
  if (first.path !== start || first.op === 'write') return undefined;
  return failed(`The drill's write was read as the operation "${first.op}".`, FIX_FORMAT);
}

export function parserOutcome({ first, steps }: DrillSighting): StageOutcome {
  if (first.outcome !== 'ok') return failed(`A write that worked was read as "${first.outcome}".`, FIX_FORMAT);
  const events = [counted(steps.write, 'write'), counted(steps.read, 'read'), counted(steps.list, 'listing')];
  return passed(`It gave ${listed(events)}, with the right paths.`);
}

export function detectorsOutcome(verdict: DrillVerdict | undefined, { folder }: DrillPlan): StageOutcome {
  if (!verdict) {
    return failed(
      'The events were read, and still wait to be judged.',
      `They wait for the store's lateness, and behind any write that waits for its claim: ${WAIT_LONGER}. ` +
        'If that does not help, look for a health problem with a clock or with the cluster.',
    );
  }
  const { findings, off, sanctioned, fault, severity, alerted } = verdict;
  if (fault)
    return failed(`A detector failed: ${asSentence(fault)}`, 'Report this as a fault in spoor, or in the plugin.');
  const named = (shadow: boolean): string =>
    distinct(findings.filter((each) => each.shadow === shadow).map((each) => `${each.detector} (${each.severity})`));
  if (alerted || (severity && isAtLeast(severity, 'medium'))) return passed(`The board was found by ${named(false)}.`);
  if (sanctioned) {
    return failed(
      `A sanction covers ${folder}, so no board is reported there.`,
      'End or narrow the sanction ("spoor sanctions" lists them), or set access.drill to a folder outside it.',
    );
  }
  if (findings.some(({ shadow }) => shadow)) {
    return failed(
      `The board was found only in shadow, which never alerts, by ${named(true)}.`,
      'Set "mode: on" for the store and its detectors.',
    );
  }
  const found = severity ? `The board gave only weak findings, by ${named(false)}.` : 'No detector found the board.';
  return off.includes('marker')
    ? failed(
        `${found} Off on this store: ${distinct(off)}.`,
        'Set "mode: on" for the store and for the marker detector.',
      )
    : failed(found, 'Look for a raised detectors.marker.markScore, or an entry in "marks" that replaces zz-kind.');
}

export function alertOutcome({ severity, alertAt, silencedBy, alerted }: DrillVerdict): StageOutcome {
  if (alerted) return passed(`An incident of ${severity} severity alerted.`);
  if (silencedBy.length > 0) {
    return failed(
      `A silence holds the alert back: ${distinct(silencedBy)}.`,
      'End or narrow the silence. "spoor silences" lists them.',
    );
  }
  return failed(
    `The incident's severity is ${severity}, and alertAt is ${alertAt}, so a small board does not alert.`,
    `Lower alertAt to ${severity}. To page less, give the output that pages a route with a severity.`,
  );
}

/** Why no output is being given the alert. */
export function undispatched(deliveries: DrillDelivery[] | undefined): StageOutcome {
  if (!deliveries)
    return failed('The alert has not reached the outbox.', `Look in the daemon's log, or ${WAIT_LONGER}.`);
  return deliveries.length === 0
    ? failed('There is no output, so an alert reaches nobody.', 'Add one under "outputs".')
    : failed("No output's route takes this alert, so it reaches nobody.", 'Widen the route of one output.');
}

/** Undefined while the output has yet to take all that it is given. */
export function outputProof({ output, state, pages }: DrillDelivery): StageOutcome | undefined {
  if (state === 'checked')
    return passed(
      'It answered a request that raises no alert. Nobody was paged, so paging is unproven; --page tries it.',
    );
  if (pages && (state === 'opened' || state === 'closed'))
    return passed('It took an alert that pages. The ending follows in a minute.');
  if (state !== 'closed') return undefined;
  return passed(
    output === 'stdout'
      ? "The alert and its ending were written to the daemon's standard output."
      : 'It took the alert and its ending.',
  );
}

export function outputFailure({ output, state, reason }: DrillDelivery): StageOutcome {
  const what = state === 'opened' ? "the alert's ending" : 'the alert';
  return reason === undefined
    ? failed(`It has not answered, or ${what} waits behind others.`, `See "spoor outputs pending", or ${WAIT_LONGER}.`)
    : failed(
        `It did not take ${what}: ${reason}.`,
        `Check that the receiver of ${output} is up, and its address and secret. "spoor outputs pending" lists what waits.`,
      );
}
