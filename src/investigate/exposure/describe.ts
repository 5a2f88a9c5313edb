import { counted, listed } from '../../../model/wording.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { columns, printGaps, shortTable, whereIs } from '../tables.js';
import { describeChain } from '../trace/describe.js';
import type { ExposedRun, RunExposure } from './exposure-record.js';
import type { ExposureReport } from './exposure-report.js';

/** With more runs than this, each gets only a row. */
const MAX_RUNS_IN_FULL = 5;
const MAX_REASONS = 10;
const HEADING_STYLES = { exposed: 'red', unknown: 'yellow', clean: undefined } as const;

const nameOf = ({ run, actor }: RunExposure): string => actor ?? run;

function wayOf({ how, direct, hops }: ExposedRun): string {
  if (how === 'took-part') return 'took part';
  return `${how === 'read' ? 'read' : 'only listed'}, ${direct ? 'directly' : `through others (${counted(hops, 'hop')})`}`;
}

export function describeExposure(
  page: TextPage,
  { verdict, totals, asOf, incidents, items, gaps }: ExposureReport,
): void {
  const { runs, exposed, unknown, clean } = totals;
  page.heading(
    `${counted(runs, 'run')}: ${exposed} exposed, ${unknown} unknown, ${clean} clean`,
    HEADING_STYLES[verdict],
  );
  page.field('Incidents', [incidents.length > 0 ? listed(incidents) : 'none'], { labelWidth: 11 });
  page.field('As of', asOf === null ? [] : [readableTime(asOf)], { labelWidth: 11 });
  if (items.length <= MAX_RUNS_IN_FULL) for (const run of items) describeRun(page, run);
  else describeMany(page, items);
  printGaps(page, gaps);
}

function describeRun(page: TextPage, run: RunExposure): void {
  if (run.exposed === false) {
    page.heading(`${nameOf(run)} is clean${run.endedAt ? '' : ' so far: no end of it is on record'}`);
  } else if (run.exposed === 'unknown') {
    page.heading(`${nameOf(run)} is unknown`, 'yellow');
    page.field(
      '',
      run.gaps.map(({ why }) => why),
      { bullet: '- ', labelWidth: 0 },
    );
  } else {
    page.heading(`${nameOf(run)} is exposed to ${listed(run.incidents)}: ${wayOf(run)}`, 'red');
    describeChain(page, run.chain);
    page.gap();
    const after = `${counted(run.outputsAfter, 'output')} and ${counted(run.tasksAfter, 'completed task')}`;
    page.field('', [`Since ${readableTime(run.since)}: ${after}`], { labelWidth: 0 });
    const rows = run.outputs.map((trace) => [readableTime(trace.time), trace.op, whereIs(trace)]);
    shortTable(page, columns('Left', 'Verb', 'Output'), rows);
  }
}

function describeMany(page: TextPage, items: readonly RunExposure[]): void {
  const exposed = items.filter((run) => run.exposed === true).sort((a, b) => a.since.localeCompare(b.since));
  if (exposed.length > 0) page.heading('Exposed');
  const rows = exposed.map((run) => [
    nameOf(run),
    readableTime(run.since),
    wayOf(run),
    run.outputsAfter,
    listed(run.incidents, 1),
  ]);
  shortTable(page, columns('Run', 'Since', 'How', '#Outputs after', 'Incidents'), rows);

  const unknown = items.filter((run) => run.exposed === 'unknown');
  const groups = new Map<string | undefined, RunExposure[]>(unknown.map(({ gaps }) => [gaps[0]?.why, []]));
  for (const run of unknown) groups.get(run.gaps[0]?.why)?.push(run);
  const byReason = [...groups].sort(([, a], [, b]) => b.length - a.length);
  if (unknown.length > 0) page.heading('Unknown');
  const reasons = byReason.slice(0, MAX_REASONS).map(([why, runs]) => `${listed(runs.map(nameOf))}: ${why}`);
  const more =
    byReason.length > MAX_REASONS
      ? [`and ${counted(byReason.length - MAX_REASONS, 'more reason')}; --csv has them all`]
      : [];
  page.field('', [...reasons, ...more], { bullet: '- ', labelWidth: 0 });
}
