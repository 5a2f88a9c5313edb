import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SignInOptions } from '../../src/server/api/schemas/sessions.js';
import type { Caller } from '../../src/server/api/schemas/tokens.js';
import { type ApiError, apiRequest } from '../api.js';
import { Field, Form, type FormValues, useMutation } from '../components/form.js';
import { Notice } from '../components/states.js';
import { useTitle } from '../hooks.js';
import logo from '../icon.svg';
import { signIn } from '../session.js';
import { goToProvider, loadSignInOptions } from '../single-sign-on.js';

const UNKNOWN = 'spoor does not know this token. It may have been revoked, or copied only in part.';
const CANNOT_READ = 'This token may not read. Use one with the read right, or one that implies it.';

async function submit({ token = '', remember }: FormValues): Promise<void> {
  // Only printable ASCII can go into a header.
  if (!/^[ -~]+$/.test(token)) throw new Error(UNKNOWN);
  const { rights } = await apiRequest<Caller>('/me', {}, token).catch((failure: ApiError) => {
    throw new Error({ 401: UNKNOWN, 403: CANNOT_READ }[failure.status] ?? failure.message);
  });
  if (!rights.some((right) => ['read', 'triage', 'admin'].includes(right))) throw new Error(CANNOT_READ);
  signIn(token, remember !== undefined);
}

function SingleSignOn({ label, consoleUrl }: NonNullable<SignInOptions['oidc']>): VNode {
  const { attempt, isBusy, problem } = useMutation();
  // The provider sends the browser back to that address, where this tab's storage would be out of reach.
  if (new URL(consoleUrl).origin !== location.origin) {
    return (
      <p>
        To sign in with {label}, go to <a href={consoleUrl + location.hash}>{consoleUrl}</a>
      </p>
    );
  }
  return (
    <>
      <button type="button" class="primary single-sign-on" aria-busy={isBusy} onClick={() => attempt(goToProvider)}>
        Sign in with {label}
      </button>
      {problem}
      <p class="quiet or">or with a token</p>
    </>
  );
}

/** Leaves the URL unchanged, so that a link from an alert opens after the analyst signs in. */
export function SignInPage({ notice }: { notice?: string }): VNode {
  useTitle('Sign in');
  const [oidc, setOidc] = useState<SignInOptions['oidc']>();
  useEffect(() => {
    // The token form works without this answer, and says so itself if spoor is down.
    loadSignInOptions().then(
      (options) => setOidc(options.oidc),
      () => {},
    );
  }, []);
  useEffect(() => {
    if (!document.querySelector('input')?.value) document.querySelector<HTMLElement>('.single-sign-on, input')?.focus();
  }, [oidc]);
  return (
    <main class="sign-in">
      <div class="card">
        <h1 class="brand">
          <img src={logo} alt="" /> Sign in to spoor
        </h1>
        <p class="quiet">spoor finds AI-agent runs that use shared stores as message boards.</p>
        {notice && <Notice isAlert>{notice}</Notice>}
        {oidc && <SingleSignOn {...oidc} />}
        <Form action="Sign in" submit={submit}>
          <Field label="Token">
            <input name="token" type="password" autocomplete="current-password" required />
          </Field>
          <label>
            <input name="remember" type="checkbox" /> Stay signed in on this browser
          </label>
        </Form>
        <p class="quiet">
          No token? Whoever runs spoor can make one with <code>spoor tokens create</code>.
        </p>
      </div>
    </main>
  );
}
