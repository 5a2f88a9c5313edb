import { useEffect, useState } from 'preact/hooks';
import { SESSION_PREFIX } from '../src/server/api/auth/session-prefix.js';

const KEY = 'spoor.token';
const CHANGED = 'spoor:session';

/** Why the analyst was signed out, if it was not their own choice. */
let notice: string | undefined;

export function currentToken(): string | null {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

/** Stores the token for this tab, or for good if remembered. It is never a cookie, so no other site can use it. */
export function signIn(value: string, isRemembered = false): void {
  (isRemembered ? localStorage : sessionStorage).setItem(KEY, value);
  notice = undefined;
  dispatchEvent(new Event(CHANGED));
}

export function signOut(why?: string): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  notice = why;
  dispatchEvent(new Event(CHANGED));
}

/** Signs out after the server has refused the current token. */
export function signOutRefused(): void {
  const isSession = currentToken()?.startsWith(SESSION_PREFIX);
  signOut(isSession ? 'Your session has ended. Sign in again.' : 'That token is no longer accepted.');
}

/** Signs in with the token in a URL such as `/#token=…` and removes it, so that no copied link contains it. */
export function takeTokenFromUrl(): void {
  const [, given] = /^#token=([\w.~+/=-]+)$/.exec(location.hash) ?? [];
  if (given === undefined) return;
  history.replaceState(null, '', '#/incidents');
  signIn(given);
}

export function useSession(): { token: string | null; notice?: string } {
  const [session, setSession] = useState({ token: currentToken(), notice });
  useEffect(() => {
    const follow = (): void => setSession({ token: currentToken(), notice });
    for (const name of [CHANGED, 'storage']) addEventListener(name, follow);
    follow();
    return () => {
      for (const name of [CHANGED, 'storage']) removeEventListener(name, follow);
    };
  }, []);
  return session;
}
