import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { toIso } from '../../../../model/time.js';
import { SYSTEM_AUTHOR } from '../../../../model/triage.js';
import type { StoredToken } from '../backend.js';
import type { Caller, Right } from '../schemas/tokens.js';

/** A token's hash, with the name and rights of its holder. */
export interface Grant extends Caller {
  hash: string;
}

/** The audit trail uses these names for spoor itself, and for the tokens of the environment and the config. */
export function isReservedName(name: string): boolean {
  return [SYSTEM_AUTHOR, 'admin', 'control'].includes(name.toLowerCase());
}

export function newToken(): string {
  return `spoor_${randomBytes(32).toString('base64url')}`;
}

/** A fast hash is enough: only tokens that spoor generated are stored, and they are too long to guess. */
export function sha256Hex(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

export function constantTimeEqual(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(sha256Hex(a)), Buffer.from(sha256Hex(b)));
}

export function createGrant(token: string, name: string, rights: Right[]): Grant {
  return { hash: sha256Hex(token), name, rights };
}

export function storedToken(grant: Grant, createdBy: string, now: number, lifeMs?: number): StoredToken {
  // The id comes from the name, so two servers that create the same name at once still leave only one token.
  const id = `tok_${sha256Hex(grant.name.toLowerCase()).slice(0, 16)}`;
  return { id, ...grant, createdAt: toIso(now), createdBy, expiresAt: lifeMs ? toIso(now + lifeMs) : undefined };
}

export function hasExpired({ expiresAt }: { expiresAt?: string }, now: number): boolean {
  return expiresAt !== undefined && expiresAt <= toIso(now);
}

/** Adds the rights that the given ones imply. Ingest rights are not listed: `hasRight` gives them to `admin`. */
export function withImpliedRights(rights: readonly Right[]): Right[] {
  if (rights.includes('admin')) return ['read', 'triage', 'control', 'export', 'content', 'probe', 'admin'];
  const mayRead = rights.some((right) => ['triage', 'export', 'content', 'probe'].includes(right));
  return [...new Set<Right>(mayRead ? ['read', ...rights] : rights)];
}

export function hasRight({ rights }: Caller, needed: Right): boolean {
  return rights.includes(needed) || rights.includes('admin');
}
