import { messageOf, UserError } from '../../model/errors.js';
import { escapeControls } from '../../model/escape.js';
import { isDeclared, membersOf } from '../../model/fleet.js';
import { listed } from '../../model/wording.js';
import { checkDataFolder } from '../adapters/lmdb/data-folder.js';
import { openArchive } from '../archive/write/archive.js';
import { checkSnapshotFiles } from '../archive/write/recovery-log.js';
import { type Config, loadDaemonConfig } from '../config/config.js';
import { checkCluster } from '../runtime/cluster/preflight.js';
import { createLog } from '../runtime/shared/log.js';
import { checkSources, type PreflightResult } from '../runtime/shared/preflight.js';
import { oidcSettingsOf } from '../server/api/auth/oidc/config.js';
import { loadTls } from '../server/api/http/listen.js';
import { checkAlertLinks, preflightOutputs } from './outputs/preflight.js';

const MAX_LISTED = 12;

export async function check(file: string, { offline }: { offline?: boolean }): Promise<void> {
  const config = loadDaemonConfig(file);
  const results: PreflightResult[] = [{ result: 'ok', subject: file, detail: 'valid' }, ...checkFleet(config)];
  if (config.kafka && !config.archive) {
    const detail = "the journal stays on each worker's disk, so other hosts cannot replay it. Name a bucket.";
    results.push({ result: 'warning', subject: 'archive', detail });
  }
  results.push(...checkAlertLinks(config));
  if (!offline) {
    const checks = [checkStorageAndTls, checkCluster, checkSources, preflightOutputs, checkSignIn];
    results.push(...(await Promise.all(checks.map((run) => run(config)))).flat());
  }
  for (const { result, subject, detail } of results) {
    process.stdout.write(`${result.padEnd(8)}${escapeControls(`${subject}: ${detail}`)}\n`);
  }
  const failed = results.filter(({ result }) => result === 'failed').length;
  if (failed > 0) throw new UserError(`${failed} of ${results.length} checks failed.`);
}

function checkFleet({ fleet }: Config): PreflightResult[] {
  if (fleet === undefined) return [];
  if (isDeclared(fleet)) return [{ result: 'ok', subject: 'fleet', detail: listed(membersOf(fleet), MAX_LISTED) }];
  return [{ result: 'warning', subject: 'fleet', detail: 'it lists no address and no principal, so nobody is in it.' }];
}

/** Checks what the daemon opens before it reads a source: the data folder, the certificate and the archive. */
async function checkStorageAndTls(config: Config): Promise<PreflightResult[]> {
  const { dataDir } = config;
  const results = [attempt('dataDir', dataDir, () => checkDataFolder(dataDir).then(() => checkSnapshotFiles(dataDir)))];
  if (config.tls) results.push(attempt('tls', 'the certificate matches its key', () => loadTls(config)));
  if (config.archive) {
    const archive = openArchive(config, createLog('error'));
    results.push(attempt('archive', archive.location, () => archive.check()).finally(() => archive.close()));
  }
  return Promise.all(results);
}

async function checkSignIn(config: Config): Promise<PreflightResult[]> {
  const settings = oidcSettingsOf(config);
  if (!settings) return [];
  const { checkProvider } = await import('../server/api/auth/oidc/provider.js');
  const detail = `the provider answers and did not refuse the client. It must allow the redirect URI ${settings.redirectUri}`;
  return [await attempt('oidc', detail, () => checkProvider(settings))];
}

async function attempt(subject: string, detail: string, work: () => unknown): Promise<PreflightResult> {
  try {
    await work();
    return { result: 'ok', subject, detail };
  } catch (error) {
    return { result: 'failed', subject, detail: messageOf(error) };
  }
}
