import { rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import type { Content, ContentList } from '../../../model/content.js';
import type { IncidentRecord } from '../../../model/records.js';
import type { ArchivedIncident, History, TimeWindow } from '../../archive/query/history.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { exportBundle, exportReport } from '../../investigate/bundle/export.js';
import type { Manifest } from '../../investigate/bundle/manifest.js';
import { writeNewFile } from '../../investigate/bundle/new-file.js';
import { withBundle } from '../../investigate/bundle/read.js';
import { withTemporaryFolder } from '../../investigate/bundle/temporary-folder.js';
import { daemonToAsk, withHistory } from '../history/with-history.js';
import type { ApiClient } from '../shared/api-client.js';
import { type ContentFlags, localContent } from './local-content.js';

export interface ExportFlags extends ContentFlags {
  withContent?: boolean;
  dryRun?: boolean;
  out?: string;
  report?: boolean;
}

/** A report has no manifest. */
interface WrittenExport {
  file: string;
  manifest?: Manifest;
  content?: ContentList;
}

type Ends = Partial<TimeWindow>;

/** Writes an incident's bundle or its report alone, from a daemon or from a local archive. */
export function writeExport(id: string, flags: ExportFlags): Promise<WrittenExport> {
  const ends = parseWindow(flags);
  const daemon = daemonToAsk(flags);
  return daemon ? download(daemon, id, ends, flags) : withHistory(flags, (history) => make(history, id, ends, flags));
}

function fileFor(id: string, { out, report }: ExportFlags): string {
  return out ?? `${id}${report ? '.html' : '.tar.gz'}`;
}

async function make(history: History, id: string, ends: Ends, flags: ExportFlags): Promise<WrittenExport> {
  const found = await history.incident(id);
  const file = fileFor(found.incident.id, flags);
  if (!flags.report) {
    const content = flags.withContent ? await fetchFor(file, history, found, flags) : undefined;
    const manifest = await withTemporaryFolder((folder) => exportBundle(history, found, ends, folder, file, content));
    return { file, manifest, content: content && { entries: content.entries, gaps: content.gaps } };
  }
  const page = await exportReport(history, found, ends);
  await writeNewFile(file, (output) => pipeline([page], output));
  return { file };
}

/** Nothing else keeps what is fetched here, so it is fetched only once the file is known to be writable. */
async function fetchFor(file: string, history: History, found: ArchivedIncident, flags: ExportFlags): Promise<Content> {
  await writeNewFile(file, (output) => pipeline([], output));
  await rm(file);
  return localContent(history, found, flags, 'fetch');
}

async function download(daemon: ApiClient, given: string, ends: Ends, flags: ExportFlags): Promise<WrittenExport> {
  const incident = await daemon.get<IncidentRecord>(`/incidents/${encodeURIComponent(given)}`);
  const id = encodeURIComponent(incident.mergedInto ?? incident.id);
  const file = fileFor(id, flags);
  // The file is made first, so that the daemon builds and audits no bundle that has nowhere to go.
  return writeNewFile(file, async (output) => {
    const query = { ...isoWindow(ends), content: flags.withContent };
    await daemon.download(`/incidents/${id}/${flags.report ? 'report' : 'bundle'}`, query, output);
    return flags.report ? { file } : withBundle(file, async ({ manifest, content }) => ({ file, manifest, content }));
  });
}
