import { randomBytes } from 'node:crypto';
import { toIso } from '../../../../model/time.js';
import type { SessionTable, StoredSession } from '../backend.js';
import { HttpError } from '../http/http-error.js';
import type { SessionRecord } from '../schemas/sessions.js';
import type { Caller } from '../schemas/tokens.js';
import type { OidcSettings } from './oidc/config.js';
import { type Person, rightsOf } from './oidc/person.js';
import { SESSION_PREFIX } from './session-prefix.js';
import { hasExpired, sha256Hex } from './tokens.js';

const MAX_SESSIONS = 10_000;
export const MAX_SESSIONS_A_PERSON = 20;

const idOf = (secret: string): string => `ses_${sha256Hex(secret).slice(0, 32)}`;

/**
 * The sign-ins through OpenID Connect. A session's secret is sent as a bearer token and never as a cookie, so no other
 * site can make a browser use it. Its rights are looked up at each request, so that a reload changes them at once.
 */
export class Sessions {
  constructor(
    private readonly table: SessionTable,
    readonly settings: () => OidcSettings | undefined,
    private readonly now: () => number,
  ) {}

  /** The table is not cached, so every process of a cluster knows of a sign-in or a sign-out at once. */
  async authenticate(secret: string): Promise<Caller | undefined> {
    const stored = secret.startsWith(SESSION_PREFIX) ? await this.table.get(idOf(secret)) : undefined;
    const session = stored && this.inForce(stored);
    return session && { name: session.name, rights: session.rights, session: session.id };
  }

  async list(): Promise<SessionRecord[]> {
    return (await this.table.load()).flatMap((stored) => this.inForce(stored) ?? []);
  }

  /** Returns the secret, of which only a hash is stored. Expired sessions and a person's oldest ones make room. */
  async start(person: Person, { issuer, sessionLife }: OidcSettings): Promise<string> {
    const now = this.now();
    const known = (await this.table.load()).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
    const surplus = known.filter(({ subject }) => subject === person.subject).slice(MAX_SESSIONS_A_PERSON - 1);
    const ended = known.filter((session) => hasExpired(session, now) || surplus.includes(session));
    await Promise.all(ended.map(({ id }) => this.end(id)));
    if (known.length - ended.length >= MAX_SESSIONS)
      throw new HttpError(409, `there are ${MAX_SESSIONS} sessions; end some, or shorten oidc.sessionLife`);

    const secret = SESSION_PREFIX + randomBytes(32).toString('base64url');
    await this.table.put({
      id: idOf(secret),
      ...person,
      issuer,
      createdAt: toIso(now),
      expiresAt: toIso(now + sessionLife),
    });
    return secret;
  }

  end(id: string): Promise<void> {
    return this.table.delete(id);
  }

  /** Undefined once it has expired, or if the config no longer has its provider or any of its groups. */
  private inForce(stored: StoredSession): SessionRecord | undefined {
    const settings = this.settings();
    if (settings?.issuer !== stored.issuer || hasExpired(stored, this.now())) return undefined;
    const rights = rightsOf(stored.groups, settings);
    return rights.length > 0 ? { ...stored, rights } : undefined;
  }
}
