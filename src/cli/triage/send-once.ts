import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../model/errors.js';
import { HOUR_MS } from '../../../model/time.js';
import type { ApiClientFlags } from '../definitions/flags.js';
import { createApiClient, RefusedError } from '../shared/api-client.js';

/** After this long, the same command is meant as a new change. */
const RETRY_WINDOW_MS = HOUR_MS;

interface KeptKey {
  key: string;
  /** Its file, or why it could not be kept. */
  file: string | Error;
}

/** The key of an earlier try at this change that got no answer, or else a new one, which is kept for a later try. */
function keepKey(change: string): KeptKey {
  const key = randomUUID();
  try {
    const folder = join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'spoor/unanswered');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const old of readdirSync(folder).map((name) => join(folder, name))) {
      const writtenAt = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - writtenAt > RETRY_WINDOW_MS) rmSync(old, { force: true });
    }
    const file = join(folder, createHash('sha256').update(change).digest('hex'));
    const kept = readFileSync(file, { encoding: 'utf8', flag: 'a+' }) || key;
    writeFileSync(file, kept);
    return { key: kept, file };
  } catch (error) {
    return { key, file: error as Error };
  }
}

/** Posts a change so that it counts once, even if the answer is lost and the whole command is run again. */
export async function sendOnce<Result>(flags: ApiClientFlags, path: string, body: object): Promise<Result> {
  const api = createApiClient(flags);
  const { key, file } = keepKey(JSON.stringify([flags.url, path, body]));
  api.idempotencyKey = key;
  try {
    const answer = await api.post<Result>(path, body);
    if (typeof file === 'string') rmSync(file, { force: true });
    return answer;
  } catch (error) {
    if (!api.hasSent || (error instanceof RefusedError && error.status < 500)) throw error;
    const advice =
      typeof file === 'string'
        ? 'Run the same command again within an hour, and it counts once.'
        : `Look at "spoor audit" before you run it again, since its key could not be kept: ${messageOf(file)}`;
    throw new UserError(`${messageOf(error).replace(/\.$/, '')}. The change may have been saved. ${advice}`);
  }
}
