import { text } from 'node:stream/consumers';
import { tryJson } from '../../../collectors/util/json.js';
import { bulkParts, bulkSummary, isLeftOver } from '../../../model/bulk.js';
import { UserError } from '../../../model/errors.js';
import type { BulkAction, BulkAnswer, BulkResult } from '../../server/api/schemas/bulk.js';
import { type IncidentRef, incidentRefSchema } from '../../server/api/schemas/incidents.js';
import { describeReadError, readTextFile } from '../../util/text-file.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { type TriageFlags, writeTable } from './lists.js';
import { sendOnce } from './send-once.js';

type Action = BulkAction | 'unassign';
type BulkFlags = TriageFlags & Partial<Record<'from' | 'note' | 'to' | 'for' | 'until', string>>;

async function readSelection(file: string): Promise<IncidentRef[]> {
  let lines: string[];
  try {
    lines = (file === '-' ? await text(process.stdin) : readTextFile(file)).split('\n');
  } catch (error) {
    throw new UserError(`--from ${file}: ${describeReadError(error)}.`);
  }
  const schema = incidentRefSchema.strip();
  return lines.flatMap((line, index) => {
    const ref = line.trim() === '' ? [] : schema.safeParse(tryJson(line.trim())).data;
    if (ref) return ref;
    throw new UserError(`--from ${file}: line ${index + 1} is not from "spoor incidents" with --save or --json.`);
  });
}

function fieldsOf(action: Action, { note, to, for: length, until }: BulkFlags): object {
  if ((action === 'assign') !== (to !== undefined))
    throw new UserError('assign needs --to, and nothing else takes it.');
  if (action === 'silence') {
    if ((length === undefined) === (until === undefined)) throw new UserError('give either --for or --until.');
    if (note === undefined) throw new UserError('silence needs its reason as --note.');
    return { reason: note, for: length, until };
  }
  if (length !== undefined || until !== undefined) throw new UserError('--for and --until go with silence.');
  return { note, assignee: action === 'unassign' ? null : to };
}

export async function triageMany(action: Action, ids: string[], options: BulkFlags): Promise<void> {
  const { from } = options;
  if (ids.length > 0 === (from !== undefined)) {
    throw new UserError('give either ids, or --from with what "spoor incidents --save" wrote.');
  }
  const fields = fieldsOf(action, options);
  const refs: { id: string }[] = from === undefined ? ids.map((id) => ({ id })) : await readSelection(from);
  const path = `/bulk/${action === 'unassign' ? 'assign' : action}`;
  const results: BulkResult[] = [];
  try {
    for (const incidents of bulkParts(refs)) {
      results.push(...(await sendOnce<BulkAnswer>(options, path, { ...fields, incidents })).results);
    }
  } finally {
    // What was done before a failure is reported too.
    if (results.length > 0 || refs.length === 0) printResults(results, options);
  }
  if (results.some(isLeftOver)) process.exitCode = EXIT.found;
}

function printResults(results: BulkResult[], options: BulkFlags): void {
  const rows = results.map(({ id, outcome, message }) => [id, message ? `${outcome}: ${message}` : outcome]);
  print(options, results, (page) => {
    writeTable(page, ['Id', 'Result'], rows, 'No incident was selected.');
    if (rows.length > 0) page.paragraph(bulkSummary(results));
  });
}
