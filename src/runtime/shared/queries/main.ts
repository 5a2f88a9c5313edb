// The entry point of a query process. It answers one message at a time, and ends when the daemon does.
import { getPriority, setPriority } from 'node:os';
import { messageOf, UserError } from '../../../../model/errors.js';
import { openHistory } from '../../../archive/query/open-history.js';
import { loadPlugins } from '../../../config/plugins.js';
import { INVESTIGATIONS } from '../../../investigate/api/queries.js';
import { inProcessQueries, type QueryRunner } from '../../../server/queries/queries.js';
import type { QueryAnswer, QueryMessage, QuerySetup } from './messages.js';

/** Where cores are short, the daemon then gets about three times the share of a query. */
const NICENESS = 5;
const MAX_NICENESS = 19;

let queries: QueryRunner | undefined;

function open(setup: QuerySetup): QueryRunner {
  loadPlugins(setup, setup.baseDir, ({ message }) => {
    throw new UserError(`a plugin ${message}`);
  });
  return inProcessQueries(openHistory(setup), INVESTIGATIONS);
}

async function answer({ setup, name, request }: QueryMessage): Promise<QueryAnswer> {
  try {
    queries ??= open(setup);
    return { result: await queries.run(name, request) };
  } catch (error) {
    if (error instanceof UserError) return { refusal: error.message };
    return { fault: (error instanceof Error && error.stack) || messageOf(error) };
  }
}

process.on('message', async (message: QueryMessage) => process.send?.(await answer(message)));
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
try {
  setPriority(Math.min(MAX_NICENESS, getPriority() + NICENESS));
} catch {
  // A sandbox may forbid it, and queries work without it.
}
