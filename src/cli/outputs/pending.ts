import type { PendingDelivery } from '../../outputs/pending.js';
import { readableTime } from '../../util/text-page.js';
import type { ApiClientFlags } from '../definitions/flags.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';

export async function listPending(options: ApiClientFlags & { json?: boolean }): Promise<void> {
  const pending = await createApiClient(options).getAll<PendingDelivery>('/deliveries/pending');
  print(options, pending, (page) => {
    for (const { id, type, subject, severity, title, raisedAt, reason } of pending) {
      page.heading(id);
      page.field('Alert', [`${type}, ${severity}: ${title}`]);
      page.field('About', [subject]);
      page.field('Raised', [readableTime(raisedAt)]);
      if (reason) page.field('Failing', [reason]);
    }
    page.gap();
    page.paragraph(pending.length > 0 ? 'spoor keeps trying to send them.' : 'No alert is waiting.');
  });
}
