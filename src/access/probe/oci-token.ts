import { z } from 'zod';
import { schemeOf } from '../credentials.js';
import { isSuccess, jsonOf } from '../http.js';
import { isSafePath } from '../store-client.js';
import { announce, type Channel } from './channel.js';
import { tokenChallengeOf } from './oci.js';
import type { Place } from './protocol.js';

const tokenSchema = z.string().regex(/^[!-~]+$/);
const grantSchema = z.object({ token: tokenSchema.optional(), access_token: tokenSchema.optional() });

type Credential = string | undefined;

/**
 * Exchanges each credential, or the lack of one, for a token, if the registry asks for that and its token service is
 * on its own origin. A credential for which no token comes is returned as it is.
 */
export async function withRegistryTokens(
  channel: Channel,
  place: Place,
  scope: string,
  credentials: readonly Credential[],
): Promise<Map<Credential, Credential>> {
  const tokens = new Map(credentials.map((credential) => [credential, credential]));
  const ask = await announce(channel, { place, paths: [{ path: '/v2/', changes: 0 }], requests: 1 });
  const { realm = '', service } = tokenChallengeOf(await ask({ method: 'GET', path: `${place.root}v2/` })) ?? {};
  const { origin, pathname: path = '' } = URL.canParse(realm) ? new URL(realm) : {};
  if (origin !== place.url.origin || !isSafePath(path)) return tokens;

  const send = await announce(channel, { place, paths: [{ path, changes: 0 }], requests: tokens.size });
  for (const credential of tokens.keys()) {
    if (credential !== undefined && schemeOf(credential) === 'Bearer') continue;
    const response = await send({ method: 'GET', path, query: { ...(service && { service }), scope } }, credential);
    const { access_token, token = access_token } = (isSuccess(response) && jsonOf(response, grantSchema)) || {};
    if (token) tokens.set(credential, `Bearer ${token}`);
  }
  return tokens;
}
