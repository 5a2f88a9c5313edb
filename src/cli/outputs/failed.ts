import { UserError } from '../../../model/errors.js';
import { counted, listed } from '../../../model/wording.js';
import type { FailedDelivery, ResendResult } from '../../outputs/failed.js';
import { readableTime } from '../../util/text-page.js';
import type { ApiClientFlags } from '../definitions/flags.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';

type FailedFlags = ApiClientFlags & { json?: boolean; all?: boolean };

export async function listFailed(options: FailedFlags): Promise<void> {
  const failed = await createApiClient(options).getAll<FailedDelivery>('/deliveries/failed');
  print(options, failed, (page) => {
    for (const { id, type, severity, title, reason, failedAt } of failed) {
      page.heading(id);
      page.field('Alert', [`${type}, ${severity}: ${title}`]);
      page.field('Failed', [`${readableTime(failedAt)}: ${reason}`]);
    }
    page.gap();
    page.paragraph(
      failed.length > 0
        ? '"spoor outputs resend --all" sends them again.'
        : 'No alert has failed. "spoor outputs pending" lists those that are still being tried.',
    );
  });
}

export async function resend(ids: string[], options: FailedFlags): Promise<void> {
  const resent = await createApiClient(options).post<ResendResult>('/deliveries/resend', selectionOf(ids, options));
  const { queued, superseded, noOutput, unknown } = resent;
  const stale = `Discarded ${counted(superseded.length, 'alert')} that would undo a newer one at the receiver.`;
  print(options, [resent], (page) => {
    page.verbatim(`Sending ${counted(queued.length, 'alert')} again.`);
    if (superseded.length > 0) page.verbatim(stale);
  });
  if (unknown.length > 0) throw unknownIdsError(unknown);
  if (noOutput.length > 0) {
    throw new UserError(`the config has no output for ${listed(noOutput)}. Give one that name, or discard them.`);
  }
}

export async function discard(ids: string[], options: FailedFlags): Promise<void> {
  const answer = await createApiClient(options).post<{ discarded: string[] }>(
    '/deliveries/discard',
    selectionOf(ids, options),
  );
  print(options, [answer], (page) => page.verbatim(`Discarded ${counted(answer.discarded.length, 'alert')}.`));
  const unknown = ids.filter((id) => !answer.discarded.some((each) => each === id || each.endsWith(`/${id}`)));
  if (unknown.length > 0) throw unknownIdsError(unknown);
}

function selectionOf(ids: string[], { all = false }: FailedFlags): object {
  if (all === ids.length > 0) throw new UserError('give either ids from "spoor outputs failed", or --all.');
  return all ? { all } : { ids };
}

function unknownIdsError(ids: string[]): UserError {
  return new UserError(`no failed alert has the id ${listed(ids)}; "spoor outputs failed" lists them.`);
}
