import type { NewSession, SignInOptions, StartedSignIn } from '../src/server/api/schemas/sessions.js';
import { type ApiError, apiRequest, fetchJson } from './api.js';
import { capitalised } from './format.js';
import { currentToken, signIn, signOut } from './session.js';

const KEY = 'spoor.sign-in';
const NOT_BEGUN = 'That sign-in was not begun in this tab, or is over. Sign in again.';

/** What the tab keeps while the browser is at the provider. */
interface PendingSignIn {
  secret: string;
  /** The page that was asked for, such as an alert's incident. */
  hash: string;
}

export function loadSignInOptions(): Promise<SignInOptions> {
  return fetchJson('auth');
}

export async function goToProvider(): Promise<void> {
  const { url, secret } = await fetchJson<StartedSignIn>('auth/start', { method: 'POST' });
  sessionStorage.setItem(KEY, JSON.stringify({ secret, hash: location.hash } satisfies PendingSignIn));
  location.assign(url);
}

/** If the provider has sent the browser back, this puts the page that was asked for in the address, and signs in. */
export async function returnFromProvider(): Promise<void> {
  const query = location.search;
  if (!new URLSearchParams(query).has('state')) return;
  const pending: PendingSignIn | null = JSON.parse(sessionStorage.getItem(KEY) ?? 'null');
  sessionStorage.removeItem(KEY);
  history.replaceState(null, '', location.pathname + (pending?.hash ?? ''));
  // Any site can link here, so such an address must not sign anybody out.
  if (!pending) return currentToken() === null ? signOut(NOT_BEGUN) : undefined;
  const body = JSON.stringify({ query, secret: pending.secret });
  await fetchJson<NewSession>('auth/finish', { method: 'POST', body }).then(
    ({ token }) => signIn(token, true),
    ({ message }: ApiError) => signOut(capitalised(message)),
  );
}

/** Ends the session at the server too, so that no copy of its token works. This browser forgets it in any case. */
export async function endSession(): Promise<void> {
  const token = currentToken();
  signOut();
  await apiRequest('/me', { method: 'DELETE', keepalive: true }, token).catch(({ status }: ApiError) => {
    if (status === 401 || currentToken() !== null) return;
    signOut(
      'This browser is signed out, but spoor could not be told. The session lasts until it expires or an admin ends it.',
    );
  });
}
