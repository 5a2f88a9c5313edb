import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { addFormat } from '../../collectors/formats/index.js';
import { addDetector } from '../../detectors/detectors.js';
import { type AnyDetector, listWatchers } from '../../model/detector.js';
import { messageOf } from '../../model/errors.js';
import type { Settings } from '../../model/settings.js';
import { type Detector, wrapDetector } from '../sdk/detector.js';
import { type Format, wrapFormat } from '../sdk/format.js';
import { parseOrThrow } from '../sdk/inputs.js';
import type { ConfigProblem, KeyPath } from './document.js';

export const pluginsShape = {
  plugins: z
    .array(z.string().min(1))
    .default([])
    .describe("Files or packages that export detectors and formats of your own. They run with spoor's rights."),
};

const exportsSchema = z
  .object({ detectors: z.array(z.custom<Detector>()).default([]), formats: z.array(z.custom<Format>()).default([]) })
  .refine(({ detectors, formats }) => detectors.length + formats.length > 0, 'expected "detectors" or "formats"');

/** What plugins have added to this process, by name. Modules cannot be unloaded, so entries are never removed. */
const loaded = { detectors: new Map<string, Detector>(), formats: new Map<string, Format>() };

/** Loads the config's plugins. This runs before validation, because other keys may name their formats and detectors. */
export function loadPlugins(config: unknown, baseDir: string, onProblem: (problem: ConfigProblem) => void): Detector[] {
  const { plugins = [] } = z.object(pluginsShape).safeParse(config).data ?? {};
  return plugins.flatMap((plugin, index) => {
    try {
      const { detectors, formats } = parseOrThrow(exportsSchema, { ...moduleOf(plugin, baseDir) }, 'its exports');
      for (const each of detectors)
        addOnce(loaded.detectors, each, onlyWhenConfigured(wrapDetector(each)), addDetector);
      for (const each of formats) addOnce(loaded.formats, each, wrapFormat(each), addFormat);
      return detectors;
    } catch (error) {
      onProblem({ path: ['plugins', index], message: `cannot be loaded: ${messageOf(error).split('\n')[0]}` });
      return [];
    }
  });
}

/** Adds each plugin detector and its options to the settings. Those are journalled, so a replay knows what ran. */
export function withPluginDetectors(
  detectors: readonly Detector[],
  settings: Settings['detectors'],
): Settings['detectors'] {
  if (detectors.length === 0) return settings;
  const custom = detectors.map(({ name, defaults }) => [name, { ...defaults, ...settings.custom?.[name] }]);
  return { ...settings, custom: Object.fromEntries(custom) };
}

function onlyWhenConfigured(detector: AnyDetector): AnyDetector {
  return {
    ...detector,
    watch: (context) =>
      listWatchers(detector.watch(context)).map(({ wants, watch }) => ({
        wants,
        watch: (act) => context.settings().detectors.custom?.[detector.name] && watch(act),
      })),
  };
}

function moduleOf(plugin: string, baseDir: string): object {
  const file = resolve(baseDir, plugin);
  return createRequire(join(baseDir, 'config'))(existsSync(file) ? file : plugin);
}

function addOnce<Given, Own extends { name: string }>(
  known: Map<string, Given>,
  given: Given,
  own: Own,
  add: (own: Own) => void,
): void {
  if (known.get(own.name) === given) return;
  if (known.has(own.name)) throw new Error(`the name ${own.name} is taken`);
  known.set(own.name, given);
  add(own);
}

/** Each entry under `detectors.custom` must name a plugin's detector, with options typed like its defaults. */
export function checkCustomDetectors(config: Pick<Settings, 'detectors' | 'stores'>, context: z.RefinementCtx): void {
  const sections = [
    { at: [], detectors: config.detectors },
    ...Object.entries(config.stores).map(([name, { detectors }]) => ({ at: ['stores', name], detectors })),
  ];
  for (const { at, detectors } of sections) {
    for (const [name, { mode: _mode, ...options }] of Object.entries(detectors?.custom ?? {})) {
      for (const { path, message } of problemsWith(name, options, [...at, 'detectors', 'custom', name])) {
        context.addIssue({ code: 'custom', path: [...path], message });
      }
    }
  }
}

function kindOf(value: unknown): string {
  return Array.isArray(value) ? 'list' : typeof value;
}

function problemsWith(name: string, options: object, path: KeyPath): ConfigProblem[] {
  const detector = loaded.detectors.get(name);
  if (!detector) return [{ path, message: 'no plugin exports this detector; add its file to "plugins"' }];
  const defaults = new Map(Object.entries(detector.defaults ?? {}));
  return Object.entries(options).flatMap(([key, value]) => {
    const at = [...path, key];
    if (!defaults.has(key)) {
      return { path: at, message: `unknown key; the keys here are ${['mode', ...defaults.keys()].join(', ')}` };
    }
    const usual = defaults.get(key);
    return kindOf(value) === kindOf(usual)
      ? []
      : { path: at, message: `expected a value like ${JSON.stringify(usual)}` };
  });
}
