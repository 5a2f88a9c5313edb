import type { Changes } from '../../../model/changes.js';
import { messageOf, UserError } from '../../../model/errors.js';
import { HOUR_MS, MINUTE_MS, parseIso, toIso } from '../../../model/time.js';
import { daemonFacts } from '../../investigate/changes/daemon-facts.js';
import type { DigestConfig } from '../../outputs/digest.js';
import type { Message } from '../../outputs/message.js';
import { longestPauseMs } from '../../util/cron.js';
import { pause } from '../../util/timeout.js';
import { healthAlertId } from './health/problem-tracker.js';
import type { Job, JobContext } from './scheduler.js';

const MAX_ITEMS = 10;
const MAX_QUERY_MS = HOUR_MS;
const MAX_ATTEMPTS = 3;
const RETRY_MS = MINUTE_MS;
/** A digest reaches back to the end of the last one, but by no more than this many periods. */
const MAX_PERIODS = 4;

/** How far the digests so far have covered the record. */
interface CoveredRow {
  id: 'covered';
  to: number;
}

function digestMessage(now: number, summary: string, changes?: Changes): Message {
  const id = healthAlertId('digest', now);
  const data = {
    severity: 'info',
    alert: id,
    problem: 'digest',
    since: changes?.period.from,
    summary,
    changes,
  } as const;
  return { id, type: 'health.digest', timestamp: toIso(now), data };
}

/** Tries again what may work later, such as a query that found the queue full. */
async function withRetries<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UserError || attempt === MAX_ATTEMPTS) throw error;
      await pause(RETRY_MS, [signal]);
      signal.throwIfAborted();
    }
  }
}

async function sendDigest({ backend, log }: JobContext, config: DigestConfig, signal: AbortSignal): Promise<void> {
  const now = Date.now();
  const table = backend.records<CoveredRow>('digest');
  const periodMs = config.period ?? longestPauseMs(config.schedule);
  const compare = async (): Promise<{ changes: Changes; coveredTo: number }> => {
    const covered = (await table.get('covered'))?.to ?? now;
    const from = Math.max(Math.min(covered, now - periodMs), now - MAX_PERIODS * periodMs) + 1;
    const limited = AbortSignal.any([signal, AbortSignal.timeout(MAX_QUERY_MS)]);
    const span = await backend.queries.run('span', undefined, limited);
    const request = { ...(await daemonFacts(backend)), from, to: now, limit: MAX_ITEMS };
    const changes = JSON.parse(String(await backend.queries.run('changes', request, limited)));
    // What is still in a backlog is left for the next digest.
    return { changes, coveredTo: Math.min(now, span?.to ?? from) };
  };
  const made = await withRetries(signal, compare).catch((error: unknown) => {
    signal.throwIfAborted();
    log.error({ reason: messageOf(error) }, 'could not make the digest');
    return error instanceof UserError ? error.message : "the daemon's log says why.";
  });
  const message =
    typeof made === 'string'
      ? digestMessage(now, `It is not known what changed, since the digest could not be made: ${made}`)
      : digestMessage(now, made.changes.summary, made.changes);
  await withRetries(signal, async () => backend.deliveries?.send(message));
  if (typeof made !== 'string')
    await table.put({ id: 'covered', to: Math.max(made.coveredTo, parseIso(made.changes.period.from) - 1) });
  log.info({ alert: message.id }, 'queued the digest');
}

export function digestJobs(context: JobContext): Job[] {
  const { digest } = context.config;
  return digest
    ? [{ name: 'digest', cron: digest.schedule, run: (signal) => sendDigest(context, digest, signal) }]
    : [];
}
