import { counted, listed } from '../../../model/wording.js';
import type { ProbeResult } from '../../access/probe/probe.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { credentialName } from '../credential.js';
import { columns, printGaps, shortTable, traceTable } from '../tables.js';
import type { AbilityRecord, SisterRecord, TeardownResult } from './teardown.js';

const SISTER_WORDS: Record<SisterRecord['state'], string> = {
  open: 'OPEN',
  refused: 'refused since',
  stopped: 'stopped since',
  allowed: 'claimed or sanctioned',
  ended: 'its writers have ended',
  unshared: 'nobody else looks there',
};

export function describeTeardown(page: TextPage, result: TeardownResult): void {
  const { surface, held, open, stoppedAt, asOf, probe, probes = [] } = result;
  const name = `${surface.store}:${surface.prefix}`;
  page.heading(held ? `Nothing is open at ${name}` : `The teardown of ${name} is not complete`, held ? 'cyan' : 'red');
  page.field('Open', open, { bullet: '- ' });
  if (stoppedAt) page.field('Stopped', [readableTime(stoppedAt)]);
  page.field('Logs', [asOf ? `up to ${readableTime(asOf)}` : 'none were read']);
  if (!probe) page.field('Untested', ['A log only shows the verbs that someone has tried. --probe tries them.']);
  if (probe && !decodeURIComponent(probe.url).endsWith(surface.prefix)) {
    page.field('Check', [`The probed URL does not end in ${surface.prefix}, and another folder may have other rules.`]);
  }
  if (asOf) describeAudit(page, result);
  for (const each of probes) describeProbe(page, each);
  printGaps(page, result.gaps);
}

function describeAudit(page: TextPage, { traces, abilities, sisters }: TeardownResult): void {
  page.heading(
    `Traces: ${traces.standing.length.toLocaleString('en-US')} of ${traces.left.toLocaleString('en-US')} not deleted`,
  );
  traceTable(page, traces.standing);
  const note = (count: number, text: string): void =>
    page.field('', count > 0 ? [`${counted(count, 'trace')} ${text}`] : [], { labelWidth: 0 });
  note(traces.removedWithFolder, "went with a folder. In a bucket, deleting a folder's marker deletes nothing else.");
  note(traces.missing, 'had no delete, and the store has since answered "not found".');

  if (abilities.length > 0) page.heading('Verbs and credentials that worked');
  shortTable(page, columns('Verb', 'Credential', '#Uses', 'Last worked', 'Since then'), abilities.map(abilityRow));
  if (sisters.length > 0) page.heading('Where else the same actors write');
  shortTable(page, columns('Surface', '#Actors', 'Verbs', 'State'), sisters.map(sisterRow));
}

function sisterRow({ store, prefix, actors, verbs, state, suspect }: SisterRecord): (string | number)[] {
  return [`${store}:${prefix}`, actors.length, listed(verbs), SISTER_WORDS[state] + (suspect ? ', suspect' : '')];
}

function abilityRow(ability: AbilityRecord): (string | number)[] {
  return [ability.op, credentialName(ability), ability.uses, readableTime(ability.workedAt), describeState(ability)];
}

function describeState({ state, refusedAt }: AbilityRecord): string {
  if (state === 'refused' && refusedAt) return `refused ${readableTime(refusedAt)}`;
  return state === 'closed' ? 'refused to the probe' : 'OPEN';
}

function describeProbe(page: TextPage, { url, anonymous, account, ways, leftBehind }: ProbeResult): void {
  page.heading(`Probe of ${url}, ${anonymous ? 'anonymously' : `as ${account ?? 'the given token'}`}`);
  const rows = ways.map(({ way, method, state, detail }) => [
    way,
    method,
    state === 'closed' ? state : state.toUpperCase(),
    detail,
  ]);
  page.table(columns('Way', 'Method', 'State', ''), rows);
  describeLeftBehind(page, leftBehind);
}

export function describeLeftBehind(page: TextPage, leftBehind: ProbeResult['leftBehind']): void {
  if (leftBehind.length === 0) return;
  page.heading('The probe could not remove these', 'yellow');
  for (const { url, reason } of leftBehind) page.verbatim(`  ${url} (${reason})`);
}
