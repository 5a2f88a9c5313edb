import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND_MS } from '../../../../model/time.js';
import type { StoredToken, TokenTable } from '../backend.js';
import { retryableError } from '../http/http-error.js';
import { type Caller, isIngest } from '../schemas/tokens.js';
import type { Sessions } from './sessions.js';
import { type Grant, hasExpired, sha256Hex, withImpliedRights } from './tokens.js';

/** A token that was revoked on another server keeps working here for at most this long. */
const CACHE_TTL_MS = SECOND_MS;
const LOAD_TIMEOUT_MS = SECOND_MS;

export const ANONYMOUS: Caller = { name: '', rights: [] };

/** Maps a bearer token to its caller. It compares only hashes, so timing reveals nothing about a near miss. */
export class Authenticator {
  private cached: StoredToken[] | undefined;
  private cachedLoad = 0;
  private loadCount = 0;
  private loading: Promise<void> | undefined;
  private loadedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly table: TokenTable | undefined,
    readonly configuredGrants: () => Grant[],
    private readonly sessions: Sessions | undefined,
    private readonly now: () => number,
  ) {}

  async authenticate(authorization: string | undefined): Promise<Caller> {
    const [, token] = /^Bearer +(\S.*)$/i.exec(authorization ?? '') ?? [];
    if (token === undefined) return ANONYMOUS;
    const person = await this.sessions?.authenticate(token);
    if (person) return person;
    const hash = sha256Hex(token);
    const matches = this.configuredGrants().filter((grant) => grant.hash === hash);
    // A token that is configured for a store's ingest gets only that right, even if it is also configured as another.
    const grant = matches.find(({ rights }) => rights.some(isIngest)) ?? matches[0] ?? (await this.find(hash));
    return grant ? { name: grant.name, rights: withImpliedRights(grant.rights) } : ANONYMOUS;
  }

  /** Call this after changing the token table. */
  invalidateCache(): void {
    this.loadedAt = Number.NEGATIVE_INFINITY;
  }

  private async find(hash: string): Promise<Grant | undefined> {
    const now = this.now();
    if (Math.abs(now - this.loadedAt) >= CACHE_TTL_MS) {
      this.loadedAt = now;
      this.loading = Promise.race([this.load(), sleep(LOAD_TIMEOUT_MS, undefined, { ref: false })]);
    }
    await this.loading;
    if (!this.cached) throw retryableError(503, 'the tokens cannot be read');
    return this.cached.find((token) => token.hash === hash && !hasExpired(token, now));
  }

  /** If the table cannot be read, the cached copy stays in use: an unreachable table cannot be changed either. */
  private async load(): Promise<void> {
    const load = ++this.loadCount;
    const tokens = this.table ? await this.table.load().catch(() => undefined) : [];
    // A slow load must not overwrite a newer one, or it could bring back a revoked token.
    if (!tokens || load < this.cachedLoad) return;
    this.cached = tokens;
    this.cachedLoad = load;
  }
}
