import type { ContentList } from '../../../model/content.js';
import { hasOtherDetectors } from '../../../model/detectors-version.js';
import { messageOf, UserError } from '../../../model/errors.js';
import { listed } from '../../../model/wording.js';
import project from '../../../package.json' with { type: 'json' };
import { openSlice } from '../../archive/query/open-history.js';
import { digestOfFile } from '../../util/plain-tar.js';
import { InvalidBundleError } from './gunzip-reader.js';
import type { Manifest } from './manifest.js';
import { type Bundle, openBundleFile, withBundle } from './read.js';

export interface Verification {
  verified: boolean;
  problems: string[];
  /** Of the file itself, which is what its sender can vouch for. */
  sha256: string;
  replayed: boolean;
  /** How the replay differs, where other detectors gave the bundle's verdicts. That is no fault of the bundle. */
  differences: string[];
  /** Left out if the files do not match the manifest. */
  manifest?: Manifest;
  /** The entries of a bundle with content. Each that was fetched matches its hash. */
  content?: ContentList;
}

/** `spoor verify`: lists a bundle's problems. Throws a UserError if the file is unreadable, or its format too new. */
export async function verifyBundle(file: string, asked: { sha256?: string; replay: boolean }): Promise<Verification> {
  // A path that is no readable file gets its clear message from here.
  await (await openBundleFile(file)).close();
  const { sha256 } = await digestOfFile(file);
  const failure = { verified: false, problems: [], sha256, replayed: false, differences: [] };
  if (asked.sha256 !== undefined && asked.sha256 !== sha256) {
    return { ...failure, problems: [`its SHA-256 is ${sha256}, not the one given`] };
  }
  try {
    return await withBundle(file, async (bundle) => {
      const { problems = [], differences = [] } = asked.replay ? await checkReplay(bundle) : {};
      const verified = problems.length === 0;
      const { manifest, content } = bundle;
      return { verified, problems, sha256, replayed: asked.replay, differences, manifest, content };
    });
  } catch (error) {
    if (error instanceof InvalidBundleError) return { ...failure, problems: [messageOf(error.cause)] };
    throw error;
  }
}

async function checkReplay({ manifest, window, sliceFolder }: Bundle): Promise<Partial<Verification>> {
  const history = openSlice(sliceFolder);
  let given: string[] | undefined;
  let judgedBy: number[];
  try {
    judgedBy = await history.judgedBy(window);
    const { incidents } = await history.replay(window);
    given = incidents.find(({ id }) => id === manifest.incident)?.findings;
  } catch (error) {
    if (error instanceof UserError) return { problems: [`its archive cannot be replayed: ${error.message}`] };
    throw error;
  } finally {
    await history.close();
  }
  const without = (all: string[], some: string[]): string[] => all.filter((id) => !some.includes(id));
  const [lacking, extra] = [without(manifest.findings, given ?? []), without(given ?? [], manifest.findings)];
  const problems = [
    ...(given ? [] : [`the replay does not give ${manifest.incident}`]),
    ...(given && lacking.length > 0 ? [`the replay lacks ${listed(lacking)}`] : []),
    ...(extra.length > 0 ? [`the replay also gives ${listed(extra)}`] : []),
  ];
  // The bundled archive must name other detectors too, or an edited manifest could escape the comparison.
  if (hasOtherDetectors(manifest.judgedBy) && hasOtherDetectors(judgedBy)) return { differences: problems };
  if (problems.length === 0 || manifest.spoor === project.version) return { problems };
  const made = `its files are intact, but it was made by spoor ${manifest.spoor}, whose detectors may differ from those of ${project.version}`;
  return { problems: [...problems, made] };
}
