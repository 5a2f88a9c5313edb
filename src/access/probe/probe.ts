import type { Op } from '../../../model/event.js';
import { accountOf } from '../credentials.js';
import { isSuccess, noResponse, requestTarget, type StoreRequest, type StoreResponse } from '../http.js';
import { StoreClient } from '../store-client.js';
import { newCanaries } from './canary.js';
import type { CanaryEntry, ProbeProtocol, Way } from './protocol.js';
import { s3 } from './s3.js';
import type { ProbeTarget } from './target.js';
import { webdav } from './webdav.js';

interface WayResult {
  way: string;
  op: Op;
  method: string;
  /** `open` if the canary was found again; `closed` only if the server refused this verb to this client. */
  state: 'open' | 'closed' | 'inconclusive';
  /** Null if no response came. */
  status: number | null;
  foundBy: string[];
  detail: string;
}

export interface ProbeResult {
  url: string;
  protocol: ProbeTarget['protocol'];
  anonymous: boolean;
  account?: string;
  ways: WayResult[];
  /** What the probe made, or may have made, and could not remove. */
  leftBehind: { url: string; reason: string }[];
}

interface Attempt {
  way: Way;
  response: StoreResponse;
  foundBy: string[];
}

const NOT_SENT = noResponse('not sent');
const NEEDS_SOURCE = 'there was no canary to try it on; --owner can lay one';

/** Only a 3xx, a 4xx or a 501 proves that the server changed nothing. */
const mayHaveWorked = (response: StoreResponse): boolean =>
  response !== NOT_SENT && response.status !== 501 && (response.status < 300 || response.status >= 500);
const sourceOf = ({ makes: path = '' }: Way): CanaryEntry => ({ path, isFolder: path.endsWith('/') });

function protocolOf({ protocol, url }: ProbeTarget): ProbeProtocol {
  return protocol === 's3' ? s3(url, newCanaries()) : webdav(url, newCanaries());
}

/** The writes that a probe would try, as `METHOD URL`. Nothing is sent. */
export function planProbe(target: ProbeTarget): { way: string; request: string }[] {
  const { creations, seed, alterations } = protocolOf(target);
  const first = target.owner === undefined ? [] : [seed];
  const [source = seed] = [...first, ...creations];
  return [...first, ...creations, ...alterations(sourceOf(source))].map(({ name, request }) => ({
    way: name,
    request: `${request.method} ${target.url.origin}${requestTarget(request)}`,
  }));
}

/** Tries each way to leave a canary and find it again. Once `signal` aborts it tries no more, and still cleans up. */
export function probe(target: ProbeTarget, signal?: AbortSignal): Promise<ProbeResult> {
  return new Probe(target, protocolOf(target), new StoreClient(target), signal).run();
}

/** One run of `spoor teardown --probe`, which remembers its attempts in order to clean up after them. */
class Probe {
  private readonly attempts: Attempt[] = [];
  private folderResponse = NOT_SENT;

  constructor(
    private readonly target: ProbeTarget,
    private readonly protocol: ProbeProtocol,
    private readonly client: StoreClient,
    private readonly signal?: AbortSignal,
  ) {}

  async run(): Promise<ProbeResult> {
    const { url, protocol, credential, owner } = this.target;
    const { folderRequest, seed, creations, alterations } = this.protocol;
    this.folderResponse = await this.send(folderRequest, credential);
    if (owner !== undefined) await this.attempt(seed, owner);

    const ways: WayResult[] = [];
    for (const way of creations) ways.push(this.judge(await this.attempt(way, credential), true));
    const made = this.attempts.find(({ way, response }) => isSuccess(response) && ['write', 'mkdir'].includes(way.op));
    for (const way of alterations(sourceOf(made?.way ?? seed))) {
      ways.push(this.judge(await this.attempt(way, credential), made !== undefined));
    }
    const account = credential && accountOf(credential);
    return { url: url.href, protocol, anonymous: !credential, account, ways, leftBehind: await this.cleanUp() };
  }

  private async attempt(way: Way, credential: string | undefined): Promise<Attempt> {
    const isOff = this.folderResponse.status === 0 || this.signal?.aborted;
    const response = isOff ? NOT_SENT : await this.send(way.request, credential);
    const attempt = { way, response, foundBy: mayHaveWorked(response) ? await this.find(way, credential) : [] };
    this.attempts.push(attempt);
    return attempt;
  }

  private async find({ lookups }: Way, credential: string | undefined): Promise<string[]> {
    const foundBy: string[] = [];
    for (const { name, request, shows } of lookups) {
      const response = await this.send(request, credential);
      if (response.status === 0) break;
      if (isSuccess(response) && shows(response)) foundBy.push(name);
    }
    return foundBy;
  }

  private judge({ way, response, foundBy }: Attempt, hadSource: boolean): WayResult {
    const result = (state: WayResult['state'], detail: string): WayResult => {
      const { name, op, request } = way;
      return { way: name, op, method: request.method, state, status: response.status || null, foundBy, detail };
    };
    if (foundBy.length > 0) return result('open', `left, and found again by ${foundBy.join(', ')}`);
    if (response === NOT_SENT) {
      return result(
        'inconclusive',
        `not tried: ${this.folderResponse.status === 0 ? this.describe(this.folderResponse) : 'interrupted'}`,
      );
    }
    const lacksSource = way.needsSource && !hadSource;
    const described = this.describe(response);
    if (this.protocol.isRefusal(response, this.target.credential)) {
      return lacksSource && !this.protocol.refusesOutright(way, response, this.folderResponse)
        ? result('inconclusive', `${described}, but ${NEEDS_SOURCE}`)
        : result('closed', `refused: ${described}`);
    }
    return result('inconclusive', described + this.whyInconclusive(response, Boolean(lacksSource)));
  }

  private whyInconclusive(response: StoreResponse, lacksSource: boolean): string {
    if (isSuccess(response)) return ': accepted, but this client could not find it again, though another might';
    if (response.status >= 300 && response.status < 400) return ': a redirect, which is never followed';
    if (response.status === 401) return ': the server asks for another kind of credential';
    if (this.folderResponse.status === 404) return ': the folder does not exist; probe the one above it';
    return lacksSource && response.status === 404 ? `: not refused, but ${NEEDS_SOURCE}` : '';
  }

  private describe(response: StoreResponse): string {
    if (response.status === 0) return `no answer (${response.text})`;
    const code = this.protocol.codeOf(response);
    return `HTTP ${response.status}${code ? ` (${code})` : ''}`;
  }

  private async cleanUp(): Promise<ProbeResult['leftBehind']> {
    const { url, credential } = this.target;
    const written = this.attempts.filter(({ way, response }) => way.makes && mayHaveWorked(response));
    const moved = written.find(({ way, foundBy }) => way.op === 'move' && foundBy.length > 0)?.way.request.path;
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

  /** Deletes a canary. Returns a reason if it is, or may be, still there. */
  private async remove({ way, response, foundBy }: Attempt): Promise<string | undefined> {
    const { credential, owner = credential } = this.target;
    let last = NOT_SENT;
    for (const request of this.protocol.removal(way, response)) {
      last = await this.send(request, request.method === 'UNLOCK' ? credential : owner);
      const more = this.protocol.afterRemoval?.(request, last);
      if (more) last = await this.send(more, owner);
    }
    if (isSuccess(last) || last.status === 404) {
      return (await this.find(way, owner)).length > 0 ? 'it is still there after its delete' : undefined;
    }
    const doubt = foundBy.length > 0 ? '' : 'it may not exist, and ';
    return `${doubt}${last === NOT_SENT ? 'the server gave no id to delete it by' : `its delete got ${this.describe(last)}`}`;
  }

  private send(request: StoreRequest, credential: string | undefined): Promise<StoreResponse> {
    return this.client.send(request, { credential });
  }
}
