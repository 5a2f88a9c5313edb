import { isAtLeast, type Severity } from '../../model/severity.js';
import { TextPage } from '../util/text-page.js';
import { jsonReport, writeReport } from './report/report.js';
import { type ScanFlags, scanWithProgress } from './scan-with-progress.js';
import { EXIT } from './shared/exit.js';
import { tuneV8 } from './shared/tune-v8.js';

interface ScanCommandFlags extends ScanFlags {
  json?: boolean;
  failOn?: Severity;
  listen?: string;
}

export async function scan(logs: string[], flags: ScanCommandFlags): Promise<void> {
  tuneV8();
  const { failOn, listen, serve = listen !== undefined } = flags;
  const server = serve ? (await import('./serve.js')).consoleServerAt(listen) : undefined;
  const { result, engine, history, inputStats } = await scanWithProgress(logs, { ...flags, serve });
  const inShadow = new Set(result.findings.filter(({ shadow }) => shadow).map(({ id }) => id));
  const live = result.incidents.filter(({ shadow, findings }) => !shadow && findings.some((id) => !inShadow.has(id)));
  if (failOn && live.some(({ severity }) => isAtLeast(severity, failOn))) process.exitCode = EXIT.found;

  if (flags.json) process.stdout.write(jsonReport(result));
  else {
    const page = new TextPage(process.stdout);
    writeReport(page, result);
    process.stdout.write(page.toString());
  }
  await server?.({ data: 'finished', engine, history, inputs: inputStats }, process.stderr);
}
