// Import this file only dynamically, so that a daemon without "oidc" never loads the library.
import * as client from 'openid-client';
import { messageOf } from '../../../../../model/errors.js';
import { HttpError } from '../../http/http-error.js';
import { sha256Hex } from '../tokens.js';
import type { OidcSettings } from './config.js';
import { type Claims, lacksClaims } from './person.js';
import { ProviderUnreachable, providerFetch } from './provider-fetch.js';

const TIMEOUT_SECONDS = 10;
const CLIENT_ERRORS = ['invalid_client', 'unauthorized_client'];
const CLIENT_REFUSED = "the sign-in provider refused spoor's client; check oidc.clientId, clientSecret and clientAuth";

/**
 * The browser keeps one secret for a sign-in, and the state, the nonce and the PKCE verifier all derive from it. So any
 * process can finish what another began, and a code is of no use to a browser that did not ask for it.
 */
function checksOf(secret: string): { expectedState: string; expectedNonce: string; pkceCodeVerifier: string } {
  const derive = (purpose: string): string => sha256Hex(`${purpose} ${secret}`);
  return { expectedState: derive('state'), expectedNonce: derive('nonce'), pkceCodeVerifier: derive('verifier') };
}

/** Asked anew each time, so that a provider that is down is reported here and not on the browser's error page. */
async function discover({
  issuer,
  clientId,
  clientSecret,
  clientAuth,
  tls,
}: OidcSettings): Promise<client.Configuration> {
  const authenticate: client.ClientAuth = (server, ...rest) => {
    const offersPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const method = (clientAuth ? clientAuth === 'post' : offersPost)
      ? client.ClientSecretPost
      : client.ClientSecretBasic;
    return (clientSecret === undefined ? client.None() : method(clientSecret))(server, ...rest);
  };
  const execute = [
    client.enableNonRepudiationChecks,
    ...(issuer.startsWith('http:') ? [client.allowInsecureRequests] : []),
  ];
  const options = { execute, timeout: TIMEOUT_SECONDS, [client.customFetch]: providerFetch(tls) };
  return client.discovery(new URL(issuer), clientId, undefined, authenticate, options).catch((error) => {
    const named = error.cause?.attribute === 'issuer' && error.cause.body.issuer;
    if (named) throw new HttpError(502, `the sign-in provider calls itself ${named}; set oidc.issuer to that`);
    throw (
      outageOf(error) ?? new HttpError(502, `${issuer} has no OpenID Connect discovery document; check oidc.issuer`)
    );
  });
}

function outageOf({ cause }: Error): HttpError | undefined {
  const isFaulty = cause instanceof Response && cause.status >= 500;
  const why = cause instanceof ProviderUnreachable ? cause.message : isFaulty && `HTTP ${cause.status}`;
  return why ? new HttpError(502, `the sign-in provider cannot be reached (${why}). Tokens still work.`) : undefined;
}

function isClientRefused(error: unknown): boolean {
  if (error instanceof client.ResponseBodyError) return CLIENT_ERRORS.includes(error.error);
  return error instanceof client.WWWAuthenticateChallengeError;
}

/** Only the library's messages are passed on. The objects behind them can hold tokens. */
function failureOf(error: Error): HttpError {
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError) {
    const why = [error.error, error.error_description].filter(Boolean).join(': ');
    return new HttpError(403, `the sign-in provider said no (${why})`);
  }
  const why = messageOf(error.cause instanceof Error ? error.cause : error);
  return outageOf(error) ?? new HttpError(400, `the sign-in provider's answer is not valid (${why})`);
}

/** Where to send the browser, and the secret that it must bring back. Throws an HttpError. */
export async function startSignIn(settings: OidcSettings): Promise<{ url: string; secret: string }> {
  const secret = client.randomPKCECodeVerifier();
  const { expectedState, expectedNonce, pkceCodeVerifier } = checksOf(secret);
  const url = client.buildAuthorizationUrl(await discover(settings), {
    redirect_uri: settings.redirectUri,
    scope: [...new Set(['openid', ...settings.scopes])].join(' '),
    state: expectedState,
    nonce: expectedNonce,
    code_challenge: await client.calculatePKCECodeChallenge(pkceCodeVerifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, secret };
}

/** Redeems the code in the query that the browser came back with, and returns the person's claims. Throws an HttpError. */
export async function finishSignIn(settings: OidcSettings, query: string, secret: string): Promise<Claims> {
  const provider = await discover(settings);
  const url = Object.assign(new URL(settings.redirectUri), { search: query });
  const tokens = await client.authorizationCodeGrant(provider, url, checksOf(secret)).catch((error) => {
    throw isClientRefused(error) ? new HttpError(502, CLIENT_REFUSED) : failureOf(error);
  });
  // With a nonce to check, the library refuses an answer that has no ID token.
  const claims = tokens.claims() as client.IDToken;
  if (!lacksClaims(claims, settings) || !provider.serverMetadata().userinfo_endpoint) return claims;
  const more = await client.fetchUserInfo(provider, tokens.access_token, claims.sub).catch((error) => {
    throw failureOf(error);
  });
  return { ...more, ...claims };
}

/** For `spoor check`: finds the provider, and offers it a made-up code to learn if it refuses the client. */
export async function checkProvider(settings: OidcSettings): Promise<void> {
  const grant = {
    code: 'spoor-check',
    redirect_uri: settings.redirectUri,
    code_verifier: client.randomPKCECodeVerifier(),
  };
  await client.genericGrantRequest(await discover(settings), 'authorization_code', grant).catch((error) => {
    if (isClientRefused(error)) throw new HttpError(502, CLIENT_REFUSED);
    if (!(error instanceof client.ResponseBodyError)) throw failureOf(error);
  });
}
