import { asEntry, nameOf, parentOf } from '../../../model/path.js';
import { registrationIdIn } from '../../../model/synthetic.js';
import { clientOf } from '../config.js';
import { announce, type Channel } from '../probe/channel.js';
import { repositoryOf } from '../probe/oci.js';
import { withRegistryTokens } from '../probe/oci-token.js';
import { placeOf } from '../probe/places.js';
import type { Place } from '../probe/protocol.js';
import { protocolShownBy } from '../probe/protocols.js';
import type { Intent } from './intent.js';
import type { StoreWork } from './intent-log.js';
import { type Outcome, REMOVERS } from './removers.js';

/** For one entry and one credential. */
const MAX_REQUESTS = 12;
const MAX_CHANGES = 100;

type Noted = Intent['registrations'][number];

export interface Removal extends Outcome {
  /** As the log shows it. */
  path: string;
  url: string;
}

/** Only an entry that has the registration's random id in its name is ours. A drill also registers its folder. */
export function entriesOf({ id, paths }: Noted): string[] {
  return paths.filter((path) => registrationIdIn(nameOf(path)) === id);
}

/** Removes the entries of one registration, which lie in one folder. It rejects only if the daemon does. */
export async function removeEntries(work: StoreWork, noted: Noted, signal?: AbortSignal): Promise<Removal[]> {
  const { store, access, register } = work;
  const client = clientOf(access);
  const entries = entriesOf(noted);
  const channel: Channel = { client, protocol: client.options.protocol, daemon: register && { store, register } };
  const place = placeOf(channel, parentOf(entries[0] ?? '/'));
  const urlOf = (path: string): string => client.options.url.origin + (client.locate(path) ?? path);
  const isHere = (path: string): boolean => parentOf(path) === place?.prefix && client.locate(path) !== undefined;
  const removals: Removal[] = entries
    .filter((path) => !isHere(path))
    .map((path) => ({ path, url: urlOf(path), reason: 'it does not lie below access.url', isFinal: true }));
  if (!place || removals.length === entries.length) return removals;

  if (!access.protocol && channel.protocol === 'webdav') channel.protocol = await shownProtocol(channel, place);
  let credentials = [...new Set([access.owner, undefined, ...Object.values(access.credentials)])];
  if (channel.protocol === 'oci') {
    const scope = `repository:${repositoryOf(place)}:pull,push,delete`;
    credentials = [...(await withRegistryTokens(channel, place, scope, credentials)).values()];
  }
  const paths = [
    ...noted.paths.filter((path) => path !== place.prefix).map((path) => ({ path, changes: MAX_CHANGES })),
    // A log may show a bucket's listing under the bucket alone.
    { path: `/${place.prefix.split('/')[1]}`, changes: 0 },
  ];
  const send = await announce(channel, { place, paths, requests: MAX_REQUESTS * credentials.length * entries.length });
  let silence: Outcome | undefined;
  for (const path of entries.filter(isHere)) {
    if (signal?.aborted) break;
    const name = nameOf(asEntry(path));
    const outcome = silence ?? (await REMOVERS[channel.protocol]({ client, place, name, noted, credentials, send }));
    // The other entries would only wait out their timeouts.
    if (outcome.isUnanswered) silence = outcome;
    removals.push({ path, url: urlOf(path), ...outcome });
  }
  return removals;
}

async function shownProtocol(channel: Channel, place: Place): Promise<Channel['protocol']> {
  const send = await announce(channel, { place, requests: 1 });
  return protocolShownBy(await send({ method: 'HEAD', path: place.url.pathname })) ?? channel.protocol;
}
