import { pipeline } from 'node:stream/promises';
import type { IncidentRecord } from '../../../model/records.js';
import type { History, TimeWindow } from '../../archive/query/history.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { exportBundle, exportReport } from '../../investigate/bundle/export.js';
import type { Manifest } from '../../investigate/bundle/manifest.js';
import { writeNewFile } from '../../investigate/bundle/new-file.js';
import { withBundle } from '../../investigate/bundle/read.js';
import { withTemporaryFolder } from '../../investigate/bundle/temporary-folder.js';
import { daemonToAsk, type HistoryFlags, withHistory } from '../history/with-history.js';
import type { ApiClient } from '../shared/api-client.js';

export interface ExportFlags extends HistoryFlags {
  out?: string;
  report?: boolean;
}

/** A report has no manifest. */
interface WrittenExport {
  file: string;
  manifest?: Manifest;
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
    return { file, manifest: await withTemporaryFolder((folder) => exportBundle(history, found, ends, folder, file)) };
  }
  const page = await exportReport(history, found, ends);
  await writeNewFile(file, (output) => pipeline([page], output));
  return { file };
}

async function download(daemon: ApiClient, given: string, ends: Ends, flags: ExportFlags): Promise<WrittenExport> {
  const incident = await daemon.get<IncidentRecord>(`/incidents/${encodeURIComponent(given)}`);
  const id = encodeURIComponent(incident.mergedInto ?? incident.id);
  const file = fileFor(id, flags);
  // The file is made first, so that the daemon builds and audits no bundle that has nowhere to go.
  return writeNewFile(file, async (output) => {
    await daemon.download(`/incidents/${id}/${flags.report ? 'report' : 'bundle'}`, isoWindow(ends), output);
    return { file, manifest: flags.report ? undefined : await withBundle(file, async ({ manifest }) => manifest) };
  });
}
