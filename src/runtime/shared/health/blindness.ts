import type { SourceHealth } from '../../../../collectors/collector.js';
import { escapeControls } from '../../../../model/escape.js';
import { describeUnused, ignoredFor, isEmpty } from '../../../../model/record-counts.js';
import { toIso } from '../../../../model/time.js';
import { counted } from '../../../../model/wording.js';
import type { HealthCheck } from './problem-tracker.js';

/** After events, one stray line is not yet a change of format. */
const MIN_REJECTS = 2;
/** After events, this is more than a server says when it restarts. */
const MIN_MESSAGES = 20;

type Input = Pick<SourceHealth, 'gap' | 'lastDataAt'> & { file?: string };

function isBlind(store: string | undefined, { gap, lastDataAt }: Input, silenceMs: number | 'off'): boolean {
  if (!gap || isEmpty(gap.counts)) return false;
  const { followsEvents, counts, since } = gap;
  // A feed may be an audit log, in which most records are about something else.
  if (!followsEvents && (store !== undefined || counts.rejected > 0)) return true;
  if (counts.rejected >= MIN_REJECTS) return true;
  if (ignoredFor(counts, ['server-message', 'not-a-request', 'unspecified']) >= MIN_MESSAGES) return true;
  // The rest is what a sound log holds between requests. It must not keep a log without requests from seeming silent.
  return silenceMs !== 'off' && (lastDataAt ?? since) - since > silenceMs;
}

/** Checks for a source, or one of its files, that brings records and no events. */
export function blindnessCheck(source: SourceHealth, silenceMs: number | 'off', holdMs: number): HealthCheck {
  const { store, name, fileGaps = [], lastDataAt } = source;
  const blind = [...fileGaps, source].find((input) => isBlind(store, input, silenceMs));
  const { gap, file }: Input = blind ?? source;
  const isBad = blind !== undefined;
  const where = file === undefined ? '' : `, in ${escapeControls(file)},`;
  const summary = gap
    ? `has brought${where} ${counted(gap.counts.read, 'record')} and ${store === undefined ? 'none of use' : 'no event'} since ` +
      `${toIso(gap.since)}: ${describeUnused(gap.counts)}.${gap.problem ? ` The last reject is ${gap.problem}` : ''}`
    : '';
  // After a start, a source has not recovered until it has brought something.
  const isKnown = isBad || lastDataAt !== undefined;
  return { store, source: name, problem: 'blind', isBad: isKnown ? isBad : undefined, holdMs, summary };
}
