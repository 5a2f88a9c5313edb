import { accountOf } from '../credentials.js';
import { isSuccess, isUnanswered, mayHaveChanged, requestTarget, type StoreResponse } from '../http.js';
import { StoreClient } from '../store-client.js';
import { type Canaries, newCanaries } from './canary.js';
import { announce, type Channel, type Send } from './channel.js';
import { HOLDS_ENTRIES, listingsOf, showsEntries } from './directory.js';
import { repositoryOf } from './oci.js';
import { withRegistryTokens } from './oci-token.js';
import type { CanaryEntry, CanaryLookup, ProbeProtocol, Way } from './protocol.js';
import { PROBE_PROTOCOLS } from './protocols.js';
import type { ProbeTarget } from './target.js';
import { type Attempt, type CanarySighting, describeResponse, judge, NOT_SENT, type WayResult } from './verdict.js';

const MAX_CHANGES = 100;
/** Each client may send this many requests to remove one canary, and this many to look into it first. */
const REMOVAL_REQUESTS = 2;
const LISTING_REQUESTS = 2;

export interface ProbeResult {
  url: string;
  protocol: ProbeTarget['protocol'];
  anonymous: boolean;
  account?: string;
  ways: WayResult[];
  /** What the probe made, or may have made, and could not remove. */
  leftBehind: { url: string; reason: string }[];
}

const mayHaveWorked = (response: StoreResponse): boolean => response !== NOT_SENT && mayHaveChanged(response);

const sourceOf = (way: Way | undefined): CanaryEntry => {
  const path = way?.makes ?? '';
  return { path, isFolder: path.endsWith('/') };
};

/** The ways in the order in which they are tried, supposing that the first succeeds. */
function plannedWays({ creations, seed, alterations }: ProbeProtocol, { owner }: ProbeTarget): Way[] {
  const first = seed && owner !== undefined ? [seed, ...creations] : creations;
  return [...first, ...alterations(sourceOf(first[0]))];
}

/** The writes that a probe would try, as `METHOD URL`. Nothing is sent. */
export function planProbe(target: ProbeTarget): { way: string; request: string }[] {
  const protocol = PROBE_PROTOCOLS[target.protocol].probe(target, newCanaries());
  return plannedWays(protocol, target).map(({ name, request }) => ({
    way: name,
    request: `${request.method} ${target.url.origin}${requestTarget(request)}`,
  }));
}

/**
 * Tries each way to leave a canary and find it again. Once `signal` aborts it tries no more, and still cleans up. It
 * rejects only if the channel's daemon does, and then nothing was written.
 */
export async function probe(
  target: ProbeTarget,
  signal?: AbortSignal,
  channel: Channel = { client: new StoreClient(target), protocol: target.protocol },
): Promise<ProbeResult> {
  const { url, credential } = target;
  const canaries = newCanaries();
  const protocol = PROBE_PROTOCOLS[target.protocol].probe(target, canaries);
  const signedIn = signal?.aborted ? target : await signIn(channel, target);
  const send: Send = signal?.aborted ? async () => NOT_SENT : await prepare(channel, signedIn, protocol, canaries);
  const found = await new Probe(signedIn, protocol, send, signal).run();
  const account = credential && accountOf(credential);
  return { url: url.href, protocol: target.protocol, anonymous: !credential, account, ...found };
}

/** Each credential that takes part, the best to clean up with first. */
function credentialsOf({ credential, owner = credential, others = [] }: ProbeTarget): (string | undefined)[] {
  return [...new Set([owner, credential, ...others.map((other) => other.credential)])];
}

/** The target with tokens in the place of its credentials, where the store hands out tokens. */
async function signIn(channel: Channel, target: ProbeTarget): Promise<ProbeTarget> {
  if (target.protocol !== 'oci') return target;
  const scope = `repository:${repositoryOf(target)}:pull,push,delete`;
  const tokens = await withRegistryTokens(channel, target, scope, credentialsOf(target));
  const others = target.others?.map(({ name, credential }) => ({ name, credential: tokens.get(credential) }));
  return {
    ...target,
    credential: tokens.get(target.credential),
    owner: target.owner && tokens.get(target.owner),
    others,
  };
}

/** Registers every path that the probe may touch. */
function prepare(channel: Channel, target: ProbeTarget, protocol: ProbeProtocol, canaries: Canaries): Promise<Send> {
  const credentials = credentialsOf(target);
  const ways = plannedWays(protocol, target);
  const alterations = ways.filter(({ needsSource }) => needsSource).length;
  const changes = Math.min(MAX_CHANGES, 1 + alterations + REMOVAL_REQUESTS * credentials.length);
  // Where nothing could be made, the alterations are tried on the seed's name, even with no owner to lay it.
  const making = [...new Set([protocol.seed, ...ways])].flatMap((way) => (way?.makes ? [way] : []));
  const entries = making.map(({ name }) => target.prefix + canaries.namePrefix + name);
  const paths = [
    ...entries.map((path) => ({ path, changes })),
    ...(protocol.otherPaths ?? []).map(({ path, isChanged }) => ({ path, changes: isChanged ? changes : 0 })),
  ];
  const perClient = ways.reduce(
    (sum, { lookups }) => sum + 1 + LISTING_REQUESTS + REMOVAL_REQUESTS + lookups.length,
    0,
  );
  const requests = perClient * (credentials.length + 1);
  return announce(channel, { place: target, canaries, paths, requests });
}

/** The probe of one place with one credential, which remembers its attempts in order to clean up after them. */
class Probe {
  private readonly attempts: Attempt[] = [];
  private folderResponse = NOT_SENT;

  constructor(
    private readonly target: ProbeTarget,
    private readonly protocol: ProbeProtocol,
    private readonly send: Send,
    private readonly signal?: AbortSignal,
  ) {}

  async run(): Promise<Pick<ProbeResult, 'ways' | 'leftBehind'>> {
    const { protocol, signal } = this;
    const { credential, isStandIn, owner } = this.target;
    const { folderRequest, seed, creations, alterations } = protocol;
    this.folderResponse = await this.send(folderRequest, credential);
    if (seed && owner !== undefined) await this.attempt(seed, owner);
    for (const way of creations) await this.attempt(way, credential);
    const source = this.attempts.find(
      ({ way, response }) => isSuccess(response) && ['write', 'mkdir'].includes(way.op),
    );
    for (const way of alterations(sourceOf(source?.way ?? seed))) await this.attempt(way, credential);

    const stopReason = typeof signal?.reason === 'string' ? signal.reason : 'interrupted';
    const circumstances = { protocol, credential, isStandIn, folderResponse: this.folderResponse, source, stopReason };
    const ways = this.attempts.filter(({ way }) => way !== seed).map((attempt) => judge(attempt, circumstances));
    return { ways, leftBehind: await this.cleanUp() };
  }

  private async attempt(way: Way, writer: string | undefined): Promise<void> {
    const isOff = this.folderResponse.status === 0 || this.signal?.aborted;
    const response = isOff ? NOT_SENT : await this.send(way.request, writer);
    this.attempts.push({ way, response, sightings: mayHaveWorked(response) ? await this.sightingsOf(way) : [] });
  }

  /** The probed client tries every lookup. The others stop at their first success, and listings come first. */
  private async sightingsOf(way: Way): Promise<CanarySighting[]> {
    const { credential, others = [] } = this.target;
    const sightings: CanarySighting[] = (await this.find(way, credential)).map((lookup) => ({ lookup }));
    for (const other of others) {
      const [lookup] = this.signal?.aborted ? [] : await this.find(way, other.credential, 1);
      if (lookup) sightings.push({ other, lookup });
    }
    return sightings;
  }

  private async find({ lookups }: Way, credential: string | undefined, max = lookups.length): Promise<CanaryLookup[]> {
    const found: CanaryLookup[] = [];
    for (const lookup of lookups) {
      const response = await this.send(lookup.request, credential);
      if (response.status === 0) break;
      if (isSuccess(response) && lookup.shows(response) && found.push(lookup) === max) break;
    }
    return found;
  }

  private async cleanUp(): Promise<ProbeResult['leftBehind']> {
    const { url, credential } = this.target;
    const written = this.attempts.filter(({ way, response }) => way.makes && mayHaveWorked(response));
    const moved = written.find(({ way, sightings }) => way.op === 'move' && sightings.length > 0)?.way.request.path;
    const left: ProbeResult['leftBehind'] = [];
    for (const attempt of written.filter(({ way }) => way.makes !== moved)) {
      const reason = await this.remove(attempt);
      if (reason) left.push({ url: url.origin + attempt.way.makes, reason });
    }
    // Deleting the folder would also delete whatever someone else has put there meanwhile.
    if (this.folderResponse.status === 404 && isSuccess(await this.send(this.protocol.folderRequest, credential))) {
      left.push({ url: url.href, reason: 'the server made this folder for a canary' });
    }
    return left;
  }

  /** Deletes a canary with the first credential that may. Returns a reason if it is, or may be, still there. */
  private async remove(attempt: Attempt): Promise<string | undefined> {
    const reasonToKeep = await this.reasonToKeep(attempt);
    if (reasonToKeep) return reasonToKeep;
    let firstReason: string | undefined;
    for (const remover of credentialsOf(this.target)) {
      const reason = await this.removeAs(attempt, remover);
      if (!reason) return undefined;
      firstReason ??= reason;
    }
    return firstReason;
  }

  /** The first listing that any client gets decides. Nobody can have used a directory that nobody could find. */
  private async reasonToKeep({ way: { makes: path }, sightings }: Attempt): Promise<string | undefined> {
    if (!this.protocol.deletesTrees || !path?.endsWith('/') || sightings.length === 0) return undefined;
    for (const credential of credentialsOf(this.target)) {
      for (const request of listingsOf(path)) {
        const listing = await this.send(request, credential);
        if (isUnanswered(listing)) return `its listing got ${describeResponse(this.protocol, listing)}`;
        if (isSuccess(listing)) return showsEntries(listing) ? HOLDS_ENTRIES : undefined;
      }
    }
    return undefined;
  }

  private async removeAs({ way, response, sightings }: Attempt, remover?: string): Promise<string | undefined> {
    const { credential } = this.target;
    let last = NOT_SENT;
    for (const request of this.protocol.removal(way, response)) {
      last = await this.send(request, request.method === 'UNLOCK' ? credential : remover);
      const more = this.protocol.afterRemoval?.(request, last);
      if (more) last = await this.send(more, remover);
    }
    const [sighting] = sightings;
    if (isSuccess(last) || last.status === 404) {
      // A client that never saw the canary cannot tell that it is gone.
      const finder = sighting ? (sighting.other ?? this.target).credential : remover;
      const lookups = sighting ? [sighting.lookup] : way.lookups;
      return (await this.find({ ...way, lookups }, finder)).length > 0
        ? 'it is still there after its delete'
        : undefined;
    }
    const doubt = sighting ? '' : 'it may not exist, and ';
    if (last === NOT_SENT) return `${doubt}the server gave no id to delete it by`;
    return `${doubt}its delete got ${describeResponse(this.protocol, last)}`;
  }
}
