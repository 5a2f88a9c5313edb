import { writeFileSync } from 'node:fs';
import { messageOf, UserError } from '../../../model/errors.js';
import { grantInWords } from '../../../model/grant.js';
import type { IncidentRecord } from '../../../model/records.js';
import { findByShortId } from '../../../model/short-id.js';
import { durationSchema } from '../../../model/time.js';
import type { Sanction } from '../../../model/triage.js';
import { counted, listed } from '../../../model/wording.js';
import type { IncidentDetail, IncidentPage } from '../../server/api/schemas/incidents.js';
import type { TriageAction } from '../../server/api/schemas/triage.js';
import { jsonLines } from '../../util/json-lines.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { writeIncident } from '../report/incident.js';
import { type ApiClient, type ApiQuery, createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';
import { sanctionsFiledFrom, writeOfferToEnd } from './grants.js';
import { fetchUpToLimit, formatMinute, type TriageFlags, writeTable } from './lists.js';
import { sendOnce } from './send-once.js';

const FULL_ID = /^inc_[\da-f]{16}$/;

interface IncidentListFlags
  extends TriageFlags,
    Partial<Record<'status' | 'severity' | 'store' | 'detector' | 'assignee' | 'search' | 'save', string>> {
  all?: boolean;
  unassigned?: boolean;
  silenced?: boolean;
}

interface IncidentFlags extends TriageFlags {
  sanction?: boolean;
  for?: string;
  revision?: string;
  endSanctions?: boolean;
}

/** Saves every match. This comes before the listing, so an incident that arrives in between is not among them. */
async function saveSelection(api: ApiClient, query: ApiQuery, file: string): Promise<void> {
  const { refs = [] } = await api.get<IncidentPage>('/incidents', { ...query, refs: true, limit: 1 });
  try {
    writeFileSync(file, jsonLines(refs));
  } catch (error) {
    throw new UserError(`--save: ${messageOf(error)}`);
  }
  warn(`saved ${counted(refs.length, 'incident')} for "spoor triage ACTION --from ${file}".`);
}

/** A queue without them would read as all clear. */
async function warnOfShadow(api: ApiClient): Promise<void> {
  const waiting = { shadow: true, merged: false, status: 'open,acknowledged', limit: 1 };
  const { total } = await api.get<IncidentPage>('/incidents', waiting);
  if (total > 0) warn(`shadow mode holds back ${counted(total, 'incident')}, which --all lists.`);
}

export async function listIncidents(options: IncidentListFlags): Promise<void> {
  const { all, status, severity, store, detector, assignee, unassigned, silenced, search: q } = options;
  const queue = all ? { status } : { status: status ?? 'open,acknowledged', alerted: true, merged: false };
  const assigned = unassigned ? false : undefined;
  const query = { ...queue, severity, store, detector, assignee, assigned, silenced, q, sort: 'severity' };
  const api = createApiClient(options);
  if (options.save !== undefined) await saveSelection(api, query, options.save);
  const incidents = await fetchUpToLimit<IncidentRecord>(api, '/incidents', query, options);
  const rows = incidents.map((each) => [
    each.id,
    each.severity,
    each.mergedInto
      ? 'merged'
      : `${each.status}${each.silencedBy ? ', silenced' : ''}${each.shadow ? ', in shadow' : ''}`,
    each.assignee ?? '-',
    formatMinute(each.lastAt),
    each.title,
  ]);
  const titles = ['Id', 'Severity', 'Status', 'Assignee', 'Last seen (UTC)', 'Title'];
  const ifEmpty = `No incident matches.${all ? '' : ' --all adds those that are closed or too weak to alert.'}`;
  print(options, incidents, (page) => writeTable(page, titles, rows, ifEmpty));
  if (!all && !options.json) await warnOfShadow(api);
}

/** Expands a unique prefix of an incident's id, with or without `inc_`, to the full id. */
export async function resolveIncidentId(api: ApiClient, given: string): Promise<string> {
  if (FULL_ID.test(given)) return given;
  const found = findByShortId(given, ['inc'], await api.getAll<IncidentRecord>('/incidents', { q: given }));
  if (!found) throw new UserError(`no incident's id begins with "${given}"; "spoor incidents" lists them.`);
  return found.id;
}

export async function incident(
  given: string,
  action: TriageAction | 'unassign' | undefined,
  text: string,
  options: IncidentFlags,
): Promise<void> {
  if (options.sanction && action !== 'benign') throw new UserError('--sanction goes with benign.');
  if (options.endSanctions && action !== 'reopen') throw new UserError('--end-sanctions goes with reopen.');
  if (options.for !== undefined && !options.sanction) throw new UserError('--for goes with --sanction.');
  if (options.for !== undefined && !durationSchema.safeParse(options.for).success) {
    throw new UserError('--for: expected a duration with its unit, such as 2h or 30d.');
  }
  if (options.revision !== undefined && (action === undefined || action === 'comment')) {
    throw new UserError('--revision goes with an action that changes the status or the assignee.');
  }
  if (!text && action === 'assign') throw new UserError('assign needs a name.');
  if (!text && action === 'comment') throw new UserError('comment needs its text.');
  const api = createApiClient(options);
  const path = `/incidents/${await resolveIncidentId(api, given)}`;
  if (action === undefined) {
    const detail = await api.get<IncidentDetail>(path);
    return print(options, [detail], (page) => writeDetail(page, detail));
  }

  const note = text || undefined;
  const sanctions = options.sanction ? sanctionsToFile(await api.get<IncidentDetail>(path)) : undefined;
  const { revision, endSanctions } = options;
  const detail = await (action === 'assign' || action === 'unassign'
    ? sendOnce<IncidentDetail>(
        options,
        `${path}/assign`,
        action === 'assign' ? { assignee: text, revision } : { assignee: null, note, revision },
      )
    : sendOnce<IncidentDetail>(options, `${path}/${action}`, {
        note,
        revision,
        for: options.for,
        sanctions,
        endSanctions,
      }));
  const unended = action === 'reopen' && !options.json ? await sanctionsFiledFrom(detail, options) : [];
  print(options, [detail], (page) => {
    page.paragraph(`${detail.mergedInto ?? detail.id} is ${describeStatus(detail)}.`);
    if (sanctions)
      page.field('Filed', detail.audit.findLast((entry) => entry.sanctions)?.sanctions?.map(describeSanction) ?? []);
    else if (action === 'benign') writeSanctionOffer(page, detail);
    writeOfferToEnd(page, unended);
  });
}

function sanctionsToFile({ offeredSanctions }: IncidentDetail): Sanction[] {
  if (offeredSanctions.length === 0) throw new UserError('no sanction fits this incident; leave out --sanction.');
  return offeredSanctions;
}

function describeStatus({ status, assignee, silencedBy }: IncidentRecord): string {
  const silenced = silencedBy ? `, silenced by ${listed(silencedBy)}` : '';
  return `${status}${assignee === null ? '' : `, assigned to ${assignee}`}${silenced}`;
}

function describeSanction(sanction: Sanction): string {
  const end = sanction.until ? `, until ${readableTime(sanction.until)}` : '';
  return grantInWords({ type: 'sanction', ...sanction }) + end;
}

function writeSanctionOffer(page: TextPage, { id, offeredSanctions }: IncidentDetail): void {
  if (offeredSanctions.length === 0) return;
  page.paragraph('If this coordination is intended, a sanction keeps it from alerting again. The narrowest that fits:');
  page.field('Sanction', offeredSanctions.map(describeSanction));
  page.paragraph('To file it, with a token that also has the control right:');
  page.verbatim(`  spoor incident ${id} benign --sanction`);
}

function writeDetail(page: TextPage, detail: IncidentDetail): void {
  writeIncident(page, detail, detail.findingRecords);
  page.field('Joined', detail.mergedInto ? [`${detail.mergedInto}, which tells its story from now on`] : []);
  page.field('How sure', [`${detail.confidence.level}. ${detail.confidence.why}`]);
  page.field('Status', [describeStatus(detail)]);
  page.field('Revision', [detail.revision]);
  const trail = detail.audit.map(
    ({ time, author, summary, note }) => `${readableTime(time)} ${author} ${summary}${note ? `: ${note}` : ''}`,
  );
  page.field('Trail', trail, { bullet: '- ' });
}
