import { z } from 'zod';
import { changeSections, periodInWords } from '../../model/change-wording.js';
import type { Changes } from '../../model/changes.js';
import { DAY_MS, durationSchema } from '../../model/time.js';
import { cronSchema } from '../util/cron.js';
import type { OutputRoute } from './config.js';
import { healthDataOf, type Message } from './message.js';

/** With the briefing's limit on a line, a section then fits in one block of Slack. */
const MAX_LINES = 6;

export const NO_DIGEST_OUTPUT = 'no output takes it; add "route: { digest: true }" to those that should';

export const digestSchema = z.strictObject({
  schedule: cronSchema.describe('When to send it, as a cron expression in UTC, such as "0 8 * * 1".'),
  period: durationSchema
    .refine((ms) => ms > 0 && ms <= 366 * DAY_MS, 'expected more than 0s, and 366d at most')
    .optional()
    .describe('How far back it looks. By default the longest time between two digests.'),
});
export type DigestConfig = z.output<typeof digestSchema>;

/** A digest that no output takes, or that only a pager would, would be lost without a word. */
export function checkDigest(
  { digest, outputs }: { digest?: DigestConfig; outputs: { route?: OutputRoute }[] },
  context: z.RefinementCtx,
): void {
  for (const [index, output] of outputs.entries()) {
    if (!output.route?.digest || !('pagerduty' in output || 'alertmanager' in output)) continue;
    const message = 'a digest would open an alert here; send it to another kind of output';
    context.addIssue({ code: 'custom', path: ['outputs', index, 'route', 'digest'], message });
  }
  // The outputs may be in the workers' configs only, or be left out for a command that lacks their secrets.
  if (!digest || outputs.length === 0 || outputs.some(({ route }) => route?.digest)) return;
  context.addIssue({ code: 'custom', path: ['digest'], message: NO_DIGEST_OUTPUT });
}

export function digestBriefing(message: Message): {
  headline: string;
  sections: { heading: string; lines: string[] }[];
} {
  const headline = `DIGEST: ${healthDataOf(message).summary}`;
  const changes = message.data.changes as Changes | undefined;
  if (!changes)
    return { headline, sections: [{ heading: 'What to do', lines: ['Run "spoor changes" to try again.'] }] };
  const lines = [changes.summary, `From ${periodInWords(changes.period)}, against ${periodInWords(changes.earlier)}.`];
  return { headline, sections: [{ heading: 'What changed', lines }, ...changeSections(changes, MAX_LINES)] };
}
