import { counted } from '../../../model/wording.js';
import type { AccessConfig } from '../config.js';
import { isSuccess, isUnanswered } from '../http.js';
import { announce, type Channel } from './channel.js';
import { tagsFolderOf } from './oci.js';
import { withRegistryTokens } from './oci-token.js';
import type { Place } from './protocol.js';
import { PROBE_PROTOCOLS } from './protocols.js';

const MAX_PREFIX_CHARS = 1024;

/** Undefined if the prefix, which may come from a log or a listing, would lead outside the store's root. */
export function placeOf({ client }: Pick<Channel, 'client'>, prefix: string): Place | undefined {
  const { origin, pathname } = client.options.url;
  const path = prefix.length > MAX_PREFIX_CHARS ? undefined : client.locate(prefix);
  return path === undefined ? undefined : { url: new URL(origin + path), root: pathname.replace(/\/?$/, '/'), prefix };
}

/** The places of one probe of a store: those named, and as many others as the config allows. */
export class PlaceFinder {
  /** Why places that should have been probed are not. */
  readonly gaps: string[] = [];
  /** The first gap that is no limit of ours: a folder of the config is out of reach, or the store did not answer. */
  failure: string | undefined;
  private readonly places = new Map<string, Place>();
  private readonly beyondLimit = new Set<string>();
  private unsafe = 0;
  private room: number;

  constructor(
    private readonly channel: Channel,
    private readonly access: AccessConfig,
  ) {
    this.room = access.discover.maxPlaces;
  }

  addNamed(prefixes: readonly string[]): void {
    const { topLevel } = PROBE_PROTOCOLS[this.channel.protocol];
    for (const prefix of prefixes) {
      const place = this.writable(prefix);
      if (place) this.places.set(place.prefix, place);
      else if (prefix === '/' && topLevel) this.fail(`/ was not probed: name a ${topLevel} in it`);
      else this.fail(`${prefix} was not probed: it does not lie below access.url`);
    }
  }

  addInventory(prefixes: readonly string[] | undefined): void {
    if (!this.access.discover.inventory) return;
    if (!prefixes) this.gaps.push("the inventory's places were not probed, since no daemon gave them");
    for (const prefix of prefixes ?? []) this.addFound(prefix);
  }

  /** Goes level by level, so that the limit leaves out the deepest folders. */
  async addListed(signal: AbortSignal): Promise<void> {
    const { listing, depth } = this.access.discover;
    let level = listing;
    for (let left = this.channel.protocol === 'oci' ? 1 : depth; left > 0; left--) {
      const next = new Set<string>();
      for (const prefix of level) {
        if (signal.aborted) return void this.gaps.push('the probe stopped before it had listed every folder');
        if (this.beyondLimit.size > 0) return;
        for (const folder of await this.list(prefix)) if (this.addFound(folder)) next.add(folder);
      }
      level = [...next];
    }
  }

  /** Call it once, after all were added. */
  finish(): Place[] {
    const [unsafe, beyondLimit] = [this.unsafe, this.beyondLimit.size];
    if (unsafe > 0) this.gaps.push(`${counted(unsafe, 'place')} left out, with a name that could lead elsewhere`);
    if (beyondLimit > 0) this.gaps.push(`at least ${counted(beyondLimit, 'place')} left out by discover.maxPlaces`);
    return [...this.places.values()];
  }

  private fail(gap: string): void {
    this.gaps.push(gap);
    this.failure ??= gap;
  }

  private writable(prefix: string): Place | undefined {
    const { protocol } = this.channel;
    if (prefix === '/' && PROBE_PROTOCOLS[protocol].topLevel) return undefined;
    return placeOf(this.channel, protocol === 'oci' ? tagsFolderOf(prefix) : prefix);
  }

  /** Returns whether it will be probed. */
  private addFound(prefix: string): boolean {
    const place = this.writable(prefix);
    if (!place) {
      if (prefix !== '/') this.unsafe++;
      return false;
    }
    if (this.places.has(place.prefix)) return true;
    const hasRoom = this.room-- > 0;
    if (hasRoom) this.places.set(place.prefix, place);
    else this.beyondLimit.add(place.prefix);
    return hasRoom;
  }

  /** The folders in a folder that any of the clients can see. */
  private async list(prefix: string): Promise<string[]> {
    const { channel, access } = this;
    const place = placeOf(channel, prefix);
    if (!place) {
      this.fail(`${prefix} was not listed: it does not lie below access.url`);
      return [];
    }
    let credentials = [...new Set([undefined, access.owner, ...Object.values(access.credentials)])];
    if (channel.protocol === 'oci') {
      credentials = [...(await withRegistryTokens(channel, place, 'registry:catalog:*', credentials)).values()];
    }
    const listings = PROBE_PROTOCOLS[channel.protocol].listings(place);
    const paths = listings.flatMap(({ loggedAs }) => (loggedAs ? [{ path: loggedAs, changes: 0 }] : []));
    const send = await announce(channel, { place, paths, requests: credentials.length * listings.length });
    const answers: { folders: string[]; isCut?: boolean }[] = [];
    let isSilent = false;
    for (const credential of credentials) {
      for (const { request, read } of listings) {
        const response = await send(request, credential);
        isSilent ||= isUnanswered(response);
        const answer = isSuccess(response) ? read(response) : undefined;
        if (!answer) continue;
        answers.push({ ...answer, isCut: answer.isCut || !response.isWhole });
        break;
      }
    }
    const unlisted = `${prefix} could not be listed, so no place in it was found`;
    if (isSilent) this.fail(`a listing of ${prefix} got no answer, so places in it may be left out`);
    else if (answers.length === 0 && access.discover.listing.includes(prefix)) this.fail(unlisted);
    else if (answers.length === 0) this.gaps.push(unlisted);
    if (answers.some(({ isCut }) => isCut)) this.gaps.push(`${prefix} holds more than one listing shows`);
    return [...new Set(answers.flatMap(({ folders }) => folders))].sort();
  }
}
