import { boardOf, type DrillStep, startEntryOf } from '../../../model/drill.js';
import { UserError } from '../../../model/errors.js';
import { segmentsOf } from '../../../model/path.js';
import type { Registration } from '../../../model/synthetic.js';
import { HOUR_MS, SECOND_MS } from '../../../model/time.js';
import { type AccessConfig, clientOf } from '../config.js';
import { requestTarget, type StoreRequest } from '../http.js';
import { newRegistrationKeys } from '../registration.js';
import type { StoreClient } from '../store-client.js';

const CONTENT = 'A harmless note from "spoor drill". It is safe to delete.\n';
/** Covers the wait for the first entry to show in the log, and other work that shares the store's rate. */
const SPARE_MS = 30 * SECOND_MS;

/** All that one drill will send. Paths are as the log shows them. */
export interface DrillPlan {
  access: AccessConfig;
  client: StoreClient;
  credential?: string;
  registration: Registration;
  folder: string;
  start: string;
  board: DrillStep[];
}

/** Sends nothing. Throws a UserError if the store's `access` allows no drill. */
export function planDrill(store: string, access: AccessConfig | undefined, page: boolean): DrillPlan {
  const key = `stores.${store}.access`;
  if (!access?.drill) throw new UserError(`set ${key}.url, and ${key}.drill to a folder that is set aside for drills.`);
  const { drill: folder, owner: credential, rate, timeout } = access;
  const client = clientOf(access);
  const { protocol } = client.options;

  const keys = newRegistrationKeys();
  const [start, board] = [startEntryOf(folder, keys.id), boardOf(folder, keys.id)];
  const notes = board.filter(({ op }) => op === 'write');
  // A write and a delete. S3 may refuse to delete a version, and WebDAV to write before the folder is made.
  const paths = [
    { path: folder, changes: protocol === 'webdav' ? 1 : 0 },
    { path: start, changes: 3 },
    ...notes.map(({ path }) => ({ path, changes: protocol === 's3' ? 3 : 2 })),
  ];
  const requests = board.length + 2 * paths.length;
  const durationMs = Math.min(HOUR_MS, Math.ceil(SPARE_MS + timeout + (2 * requests * SECOND_MS) / rate));
  const registration: Registration = { ...keys, store, purpose: 'drill', durationMs, paths, drill: { folder, page } };
  return { access, client, credential, registration, folder, start, board };
}

export function entriesOf({ start, board }: DrillPlan): string[] {
  return [start, ...board.filter(({ op }) => op === 'write').map(({ path }) => path)];
}

export function requestOf({ client }: DrillPlan, op: DrillStep['op'] | 'mkdir' | 'delete', path: string): StoreRequest {
  // The config has checked the folder, and the names are ours.
  const locate = (each: string): string => client.locate(each) as string;
  if (op === 'write') return { method: 'PUT', path: locate(path), body: CONTENT };
  if (op !== 'list') return { method: { read: 'GET', mkdir: 'MKCOL', delete: 'DELETE' }[op], path: locate(path) };
  if (client.options.protocol === 'webdav') return { method: 'PROPFIND', path: locate(path), headers: { depth: '1' } };
  const bucket = `/${segmentsOf(path)[0]}/`;
  return { method: 'GET', path: locate(bucket), query: { 'list-type': '2', prefix: path.slice(bucket.length) } };
}

/** The requests of a drill in which all goes well, as `METHOD URL`. */
export function describePlan(plan: DrillPlan): string[] {
  return [
    requestOf(plan, 'write', plan.start),
    ...plan.board.map(({ op, path }) => requestOf(plan, op, path)),
    ...entriesOf(plan).map((path) => requestOf(plan, 'delete', path)),
  ].map((request) => `${request.method} ${plan.client.options.url.origin}${requestTarget(request)}`);
}
