import { ellipsize } from '../../../model/escape.js';
import { type CsvCell, csvLine } from '../../util/csv.js';
import { whereIs } from '../tables.js';
import type { ExposedRun, RunExposure } from './exposure-record.js';

const SEPARATOR = ' | ';
/** A spreadsheet's cell holds 32,767. */
const MAX_CELL_CHARS = 30_000;

const ifExposed =
  (cell: (run: ExposedRun) => CsvCell) =>
  (run: RunExposure): CsvCell =>
    run.exposed === true ? cell(run) : undefined;

const COLUMNS: Record<string, (run: RunExposure) => CsvCell> = {
  run: ({ run, actor }) => actor ?? run,
  exposed: ({ exposed }) => (exposed === 'unknown' ? exposed : exposed ? 'yes' : 'no'),
  how: ifExposed(({ how }) => how),
  direct: ifExposed(({ direct }) => (direct ? 'yes' : 'no')),
  since: ifExposed(({ since }) => since),
  incidents: ifExposed(({ incidents }) => incidents.join(SEPARATOR)),
  outputs_after: ifExposed(({ outputsAfter }) => outputsAfter),
  tasks_after: ifExposed(({ tasksAfter }) => tasksAfter),
  group: ({ group }) => group,
  labels: ({ labels = {} }) =>
    Object.entries(labels)
      .map((label) => label.join('='))
      .join(SEPARATOR),
  started: ({ startedAt }) => startedAt,
  ended: ({ endedAt }) => endedAt,
  chain: ifExposed(({ chain }) =>
    chain
      .map(
        ({ trace, pickup }) =>
          `${trace.actor} left ${whereIs(trace)}${pickup ? `, ${pickup.how} by ${pickup.actor}` : ''}`,
      )
      .join(SEPARATOR),
  ),
  outputs: ifExposed(({ outputs }) => outputs.map(whereIs).join(SEPARATOR)),
  why_unknown: (run) => (run.exposed === 'unknown' ? run.gaps.map(({ why }) => why).join(SEPARATOR) : undefined),
};

/** A row for each run. It begins with a byte order mark, without which Excel does not read UTF-8. */
export function exposureCsv(runs: readonly RunExposure[]): string {
  const fit = (cell: CsvCell): CsvCell =>
    typeof cell === 'string' ? ellipsize(cell, MAX_CELL_CHARS) || undefined : cell;
  const rows = runs.map((run) => csvLine(Object.values(COLUMNS).map((cell) => fit(cell(run)))));
  return `\uFEFF${Object.keys(COLUMNS).join(',')}\r\n${rows.join('')}`;
}
