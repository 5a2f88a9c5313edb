import type { Content } from '../../../model/content.js';
import { UserError } from '../../../model/errors.js';
import type { ArchivedIncident, History, TimeWindow } from '../../archive/query/history.js';
import { jsonLine } from '../../util/json-lines.js';
import { digestOfFile } from '../../util/plain-tar.js';
import { exportBundle, exportReport } from '../bundle/export.js';
import { changesReport } from '../changes/changes-report.js';
import { loggedEntries } from '../content/logged-entries.js';
import { explainReport } from '../explain-report.js';
import { exposureCsv } from '../exposure/csv.js';
import { type ExposureRequest, exposureReport } from '../exposure/exposure-report.js';
import { replayReport } from '../replay-report.js';
import { teardownReport } from '../teardown/teardown-report.js';
import { traceReport } from '../trace/trace-report.js';

const MAX_ANSWER_MIB = 64;

interface IncidentRequest {
  found: ArchivedIncident;
  ends: Partial<TimeWindow>;
}

interface BundleRequest extends IncidentRequest {
  /** An empty folder to work in. The caller removes it, since a query's process may be killed at any point. */
  folder: string;
  file: string;
  content?: Content;
}

type Query<Request, Result> = (request: Request, history: History | undefined, signal?: AbortSignal) => Promise<Result>;

function onArchive<Request, Result>(
  work: (history: History, request: Request) => Promise<Result>,
): Query<Request, Result> {
  return async (request, history, signal) => {
    if (!(await history?.span()) || !history) throw new UserError('the archive is empty: nothing has been read yet.');
    return work(history, { ...request, signal });
  };
}

/** The answer is encoded where the query runs, so that the thread which alerts only passes bytes on. */
function asJson<Request>(report: (history: History, request: Request) => Promise<object>): Query<Request, Buffer> {
  return onArchive(async (history, request) => withinLimit(jsonLine(await report(history, request))));
}

function withinLimit(text: string): Buffer {
  const answer = Buffer.from(text);
  if (answer.length <= MAX_ANSWER_MIB * 2 ** 20) return answer;
  throw new UserError(`the answer is over ${MAX_ANSWER_MIB} MiB; ask for a shorter time, or use --config.`);
}

/** The responder's queries. Each is the function that its command runs on a local archive. */
export const INVESTIGATIONS = {
  trace: asJson(traceReport),
  changes: asJson(changesReport),
  explain: asJson(explainReport),
  replay: asJson(replayReport),
  teardown: asJson(teardownReport),
  entries: onArchive(loggedEntries),
  exposure: asJson(exposureReport),
  exposureCsv: onArchive(async (history, request: ExposureRequest) =>
    withinLimit(exposureCsv((await exposureReport(history, request)).items)),
  ),
  report: onArchive(async (history, { found, ends }: IncidentRequest) =>
    Buffer.from(await exportReport(history, found, ends)),
  ),
  bundle: onArchive(async (history, { found, ends, folder, file, content }: BundleRequest) => {
    await exportBundle(history, found, ends, folder, file, content);
    return digestOfFile(file);
  }),
};

type Investigations = typeof INVESTIGATIONS;

declare module '../../server/queries/queries.js' {
  interface AddedQueries extends Investigations {}
}
