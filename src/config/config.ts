import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { type FormatOptions, formatOptionsSchema } from '../../collectors/parsing/options.js';
import { UserError } from '../../model/errors.js';
import { hashText } from '../../model/hash.js';
import { type Settings, settingsSchema, storeSettingsSchema } from '../../model/settings.js';
import { NO_DIGEST_OUTPUT } from '../outputs/digest.js';
import { expandReferences } from '../util/references.js';
import { runClaimProblems } from './claims.js';
import { ConfigDocument, type ConfigProblem, type KeyPath } from './document.js';
import { SchemaOutline } from './outline.js';
import { loadPlugins, withPluginDetectors } from './plugins.js';
import { problemsOf, yamlErrorMessage } from './problems.js';
import { configSchema } from './schema.js';

const LOCATION_KEYS = ['file', 's3', 'kafka', 'kubernetes'];
const DAEMON_ONLY_KEYS = ['outputs', 'control', 'oidc'];
const EXAMPLE_SOURCE = 'stores:\n  dav:\n    sources:\n      - file: logs/dav.log*';

export type Config = z.output<typeof configSchema> & {
  /** The config file's folder, where its relative paths start. `dataDir` is already resolved against it. */
  baseDir: string;
};

const isDaemonOnly = (path: KeyPath): boolean =>
  (path.length === 1 && DAEMON_ONLY_KEYS.includes(String(path[0]))) || (path.length === 3 && path[2] === 'sources');

const mayHoldSecrets = (path: KeyPath): boolean => isDaemonOnly(path) || (path.length === 3 && path[2] === 'access');

/**
 * Loads a config for commands that read finished logs. Sources, outputs, a sign-in or a store's `access` that need a
 * missing secret are left out, so that an analyst can use the daemon's config without holding its secrets. Throws a
 * UserError.
 */
export function loadConfig(file: string): Config {
  return load(file, mayHoldSecrets);
}

/** The keys of a config that the engine reads, in the form in which they are written. They hold no secret. */
export function settingsAsWritten(file: string): object {
  const { config, written } = loadWithSource(file, mayHoldSecrets);
  if (config.plugins?.length) throw new UserError(`${file} has plugins, which a daemon does not load on request.`);
  const stores = Object.entries(written.stores ?? {}).map(([name, store]) => [name, pick(store, storeSettingsSchema)]);
  return { ...pick(written, settingsSchema), stores: Object.fromEntries(stores) };
}

/** Loads a config for commands that contact a store, which need the secrets of `access` only. Throws a UserError. */
export function loadAccessConfig(file: string): Config {
  return load(file, isDaemonOnly);
}

/** Loads a config for the daemon, which needs every secret and at least one source. Throws a UserError. */
export function loadDaemonConfig(file: string): Config {
  const config = load(file, () => false);
  const problems = runClaimProblems(config);
  if (problems.length > 0) throw new ConfigDocument(file).errorFor(problems);
  if (config.digest && config.outputs.length === 0 && !config.kafka)
    throw new ConfigDocument(file).errorFor([{ path: ['digest'], message: NO_DIGEST_OUTPUT }]);
  // A cluster's worker needs no source: the sources may be in the collectors' configs only.
  if (watchedStores(config).length > 0 || config.kafka) return config;
  throw new UserError(
    `${file}: no store has a source, so there is nothing to watch. Add one, as in:\n${EXAMPLE_SOURCE}`,
  );
}

/** The stores that have a source. */
export function watchedStores({ stores }: Config): string[] {
  return Object.entries(stores).flatMap(([name, { sources }]) => (sources.length > 0 ? [name] : []));
}

/** How long each store's log may bring nothing. Null if that is `off`. */
export function silenceLimitsOf({ stores, health }: Config): Record<string, number | null> {
  const limits = Object.entries(stores).map(([name, { silence = health.silence }]) => [
    name,
    silence === 'off' ? null : silence,
  ]);
  return Object.fromEntries(limits);
}

/** The part of a config that the engine reads. */
export function settingsOf(config: Config): Settings {
  const stores = Object.entries(config.stores).map(([name, store]) => [name, pick(store, storeSettingsSchema)]);
  return { ...pick(config, settingsSchema), stores: Object.fromEntries(stores) };
}

/** The settings that a daemon puts in its journal. */
export function daemonSettingsOf(config: Config): Settings {
  return { ...settingsOf(config), feedSources: config.control.map(locationHashOf) };
}

/** Stays the same when a source's options or secrets change. */
function locationHashOf(source: object): number {
  const location = Object.entries(source).find(([key]) => LOCATION_KEYS.includes(key));
  return hashText(JSON.stringify(location ?? 'push'));
}

/**
 * The format options for one source of a store. With no source, as for a finished log, it returns the options that all
 * of the store's sources share. A store that is not in the config has no options.
 */
export function formatOptionsOf(config: Config, name: string | undefined, source?: object): FormatOptions {
  const store = name === undefined ? undefined : config.stores[name];
  return pick({ ...store, ...(source ?? commonTo(store?.sources)) }, formatOptionsSchema);
}

function commonTo([first = {}, ...others]: Record<string, unknown>[] = []): object {
  const isCommon = ([key, value]: [string, unknown]): boolean =>
    others.every((other) => isDeepStrictEqual(other[key], value));
  return Object.fromEntries(Object.entries(first).filter(isCommon));
}

function pick<Schema extends z.ZodObject>(value: object, schema: Schema): z.output<Schema> {
  return Object.fromEntries(Object.entries(value).filter(([key]) => key in schema.shape)) as z.output<Schema>;
}

function load(file: string, mayLeaveOut: (path: KeyPath) => boolean): Config {
  return loadWithSource(file, mayLeaveOut).config;
}

function loadWithSource(
  file: string,
  mayLeaveOut: (path: KeyPath) => boolean,
): { config: Config; written: { stores?: Record<string, object> } } {
  const document = new ConfigDocument(file);
  const baseDir = dirname(resolve(file));
  const outline = new SchemaOutline(configSchema);
  const missing: ConfigProblem[] = [];

  const prepare = (value: unknown, path: KeyPath): unknown => {
    if (typeof value === 'string')
      return expandReferences(value, baseDir, (message) => missing.push({ path, message }));
    // A key with nothing under it, as when its lines are commented out, is an empty section.
    if (value === null && outline.isOnly(path, 'array')) return [];
    if (value === null && outline.isOnly(path, 'object')) return {};
    if (typeof value !== 'object' || value === null) return value;
    const before = missing.length;
    const isList = Array.isArray(value);
    const prepared = isList
      ? value.map((item, index) => prepare(item, [...path, index]))
      : Object.fromEntries(Object.entries(value).map(([key, child]) => [key, prepare(child, [...path, key])]));
    if (!mayLeaveOut(path) || missing.splice(before).length === 0) return prepared;
    return isList ? [] : undefined;
  };

  const value = prepare(document.value, []);
  const custom = missing.length > 0 ? [] : loadPlugins(value, baseDir, (problem) => missing.push(problem));
  if (missing.length > 0) throw document.errorFor(missing);
  const result = configSchema.safeParse(value, { error: yamlErrorMessage, reportInput: true });
  if (!result.success) throw document.errorFor(problemsOf(result.error.issues, outline));
  const detectors = withPluginDetectors(custom, result.data.detectors);
  const config = { ...result.data, detectors, baseDir, dataDir: resolve(baseDir, result.data.dataDir) };
  return { config, written: value ?? {} };
}
