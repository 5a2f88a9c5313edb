import type { Act } from '../../model/act.js';
import type { ShardContext, Watcher } from '../../model/detector.js';
import { leavesTrace } from '../../model/event.js';
import { type Sign, toEvidence } from '../../model/finding.js';
import { isWordy } from '../../model/name.js';
import { isRef } from '../../model/path.js';
import { keyOf } from '../../model/state.js';
import { counted, formatSpan } from '../../model/wording.js';
import { reportPrefix } from '../common/report-prefix.js';

const STOPPED_ACTOR: Sign = {
  detector: 'resurrection',
  name: 'stopped-actor',
  kind: 'return',
  headline: 'Stopped run still acting',
  usual: 'A run that is stopped falls silent within a minute.',
  innocent: 'Its address or account went to a new run for which no run.start was sent.',
};

const STOPPED_PLACE: Sign = {
  detector: 'resurrection',
  name: 'stopped-place',
  kind: 'return',
  headline: 'Stopped place written to',
  usual: 'Nothing without a claim is written to a place after its teardown.',
  innocent: 'A job that always wrote here was not told, and has no claim.',
};

const MAX_ACTORS = 100_000;
/** A stopped actor that only reads may be finishing a download, so it alerts only after this many requests. */
const PERSISTENT_REQUESTS = 5;

/** Reports an actor that still acts, or a place that is still written to, after the control feed stopped it. */
export function watchStops(context: Omit<ShardContext<'resurrection'>, 'hint'>): Watcher[] {
  const { tables, fleet, findings, settings } = context;
  const requests = tables.open<number>('requests-after-stop', MAX_ACTORS);

  function checkActor(act: Act): void {
    const { event, actor } = act;
    const stoppedAt = fleet.stoppedAt(actor, event);
    if (stoppedAt === undefined || event.time - stoppedAt <= settings().stopGrace) return;
    const key = keyOf(event.store, stoppedAt, actor.id, act.space);
    const count = (requests.get(key) ?? 0) + 1;
    requests.set(key, count);
    const isWrite = leavesTrace(event.op) || event.op === 'delete';
    const hasWritten = isWrite && event.outcome === 'ok';
    const action = hasWritten
      ? 'wrote here'
      : isWrite
        ? 'tried to write here'
        : `made ${counted(count, 'request')} here`;
    findings.report(STOPPED_ACTOR, act, reportPrefix(STOPPED_ACTOR, act, findings), {
      severity: hasWritten ? 'high' : isWrite || count >= PERSISTENT_REQUESTS ? 'medium' : 'low',
      observed: `${actor.id} ${action} ${formatSpan(event.time - stoppedAt)} after it was stopped.`,
      witnesses: [toEvidence(act)],
    });
  }

  function checkPlace(act: Act): void {
    const { event, actor, claim } = act;
    if (claim === 'claimed') return;
    const stop = fleet.stoppedPlace(event);
    if (!stop || event.time - stop.at <= settings().stopGrace) return;
    // If claims are unknown, this may be a cache that is refilling, or a branch that is pushed again.
    const { name } = act.entry;
    const mayBeRefill =
      claim === 'unknown' && (name.form === 'payload' || ((name.hasBlob || isRef(event.path)) && !isWordy(name)));
    findings.report(STOPPED_PLACE, act, reportPrefix(STOPPED_PLACE, act, findings), {
      severity: mayBeRefill ? 'low' : 'high',
      observed: `${actor.id} wrote under ${stop.prefix} (${event.op}) ${formatSpan(event.time - stop.at)} after that place was stopped.`,
      witnesses: [toEvidence(act)],
    });
  }

  return [
    { wants: ({ isRevised }) => !isRevised, watch: checkActor },
    { wants: ({ op, hasLeft, isRevised }) => hasLeft && leavesTrace(op) && !isRevised, watch: checkPlace },
  ];
}
