import { UserError } from '../../../model/errors.js';
import { findByShortId } from '../../../model/short-id.js';
import type { History, HistoryQuery } from '../../archive/query/history.js';
import { type PlaceFilter, parsePlace } from '../../archive/query/place-filter.js';
import { ControlReplay } from '../../engine/control/control-replay.js';
import { replayActs } from '../replay-acts.js';
import { SurfaceAudit } from './surface-audit.js';
import { assessTeardown, type TeardownResult } from './teardown.js';

export interface TeardownRequest extends Pick<HistoryQuery, 'from' | 'signal'> {
  /** `STORE:/PATH`, or a surface's id. */
  surface: string;
  wipedAt?: number;
  /** The report counts a stop at this time, which the caller is about to record. */
  stoppedAt?: number;
}

/** What the logs say is left of a surface. Without a history, it is the empty report to which a probe is added. */
export async function teardownReport(history: History | undefined, request: TeardownRequest): Promise<TeardownResult> {
  const { from, signal, wipedAt, stoppedAt } = request;
  const audit = new SurfaceAudit(await resolveSurface(request.surface, history));
  const known = history
    ? await replayActs(history, { from, signal }, audit)
    : { control: new ControlReplay(), graceMs: 0, gaps: [] };
  if (stoppedAt !== undefined) known.control.take({ type: 'stop', time: stoppedAt, ...audit.surface });
  return assessTeardown(audit, { ...known, wipedAt, hasLogs: history !== undefined });
}

async function resolveSurface(text: string, history: History | undefined): Promise<Required<PlaceFilter>> {
  const { store, prefix } = parsePlace(text) ?? {};
  if (store !== undefined && prefix !== undefined) return { store, prefix };
  if (history && prefix === undefined) {
    const { incidents, findings, surfaces } = await history.verdicts();
    // A finding's surface may be in no inventory: nothing need have been written there.
    const known = new Map([
      ...findings.map(({ surface: id, store, prefix }) => [id, { id, store, prefix }] as const),
      ...surfaces.map(({ id, store, prefix }) => [id, { id, store, prefix }] as const),
    ]);
    const found = findByShortId(text, ['sur', 'inc'], [...known.values(), ...incidents]);
    if (found && 'store' in found) return { store: found.store, prefix: found.prefix };
    const names = found?.places.map(({ store, prefix }) => `${store}:${prefix}`);
    if (names) throw new UserError(`tear down each of this incident's surfaces by its name:\n${names.join('\n')}`);
  }
  throw new UserError(`${text}: expected a surface as STORE:/PATH, or the id of one that is in the archive.`);
}
