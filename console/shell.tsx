import type { ComponentChildren, VNode } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../src/server/api/schemas/status.js';
import type { ConsoleInfo } from '../src/server/console/schemas.js';
import { CallerContext, useApi } from './api.js';
import { Dialog } from './components/dialog.js';
import { IconButton } from './components/icon.js';
import { useKeys } from './hooks.js';
import logo from './icon.svg';
import { hrefOf, type Route } from './route.js';
import { signOut } from './session.js';
import { endSession } from './single-sign-on.js';

const PAGES = ['Incidents', 'Surfaces', 'Stores', 'Silences', 'Sanctions', 'Deliveries', 'Audit', 'Changes'];

const KEYS = {
  Anywhere: { '1 – 8': 'Go to a page', '/': 'Search', '?': 'Show these keys' },
  'In the queue': { 'j k': 'Next or previous incident', Enter: 'Open it', x: 'Select it' },
  'On an incident, or on those selected': {
    a: 'Acknowledge',
    i: 'Assign',
    c: 'Comment',
    r: 'Resolve',
    b: 'Mark as benign',
    s: 'Silence',
    o: 'Reopen',
    'j k': 'Next or previous incident',
    u: 'Back to the queue',
  },
  'On its timeline': {
    p: 'Play or pause',
    ', .': 'Step back or forward',
    '[ ]': 'Previous or next finding',
    '+ -': 'Zoom in or out',
    '< >': 'Move earlier or later',
    '0': 'Show all',
    '← →': 'In the lanes: each mark',
    '↑ ↓': 'In the lanes: each actor',
  },
};

const BANNERS: Record<ConsoleInfo['data'], string | undefined> = {
  live: undefined,
  simulated: 'Simulated data. Nothing here really happened, and what you change is forgotten when spoor stops.',
  finished: 'A scan of finished logs. Nothing new will arrive, and what you change is forgotten when spoor stops.',
};

function KeysDialog({ close }: { close(): void }): VNode {
  return (
    <Dialog title="Keys" close={close}>
      {Object.entries(KEYS).map(([where, keys]) => (
        <section key={where} class="keys">
          <h3>{where}</h3>
          <dl>
            {Object.entries(keys).map(([key, meaning]) => (
              <div key={key}>
                <dt>{key.split(' ').map((each) => (each === '–' ? each : <kbd key={each}>{each}</kbd>))}</dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}

interface ShellProps {
  route: Route;
  toggleTheme(): void;
  children: ComponentChildren;
}

export function Shell({ route, toggleTheme, children }: ShellProps): VNode {
  const { name, session } = useContext(CallerContext);
  const status = useApi<Status>('/status');
  const about = useApi<ConsoleInfo>('/console', {}).data;
  const [showsKeys, setShowsKeys] = useState(false);
  const main = useRef<HTMLElement>(null);
  const address = `${route.page}/${route.id}`;
  const first = useRef(address);

  // Navigation loads no new document, so the focus is reset by hand, for screen readers.
  useEffect(() => {
    if (first.current === address) return;
    first.current = '';
    main.current?.focus({ preventScroll: true });
  }, [address]);
  useKeys({
    ...Object.fromEntries(PAGES.map((page, index) => [index + 1, () => location.assign(hrefOf(page.toLowerCase()))])),
    '/': () => document.querySelector<HTMLElement>('[type=search]')?.focus(),
    '?': () => setShowsKeys(true),
  });

  const staleStores = Object.values(status.data?.stores ?? {}).filter(({ stale }) => stale).length;
  const troubles: Record<string, number | undefined> = {
    Deliveries: Object.values(status.data?.outputs ?? {}).reduce(
      (sum, { failed = 0, pending, failing }) => sum + failed + (failing ? pending : 0),
      0,
    ),
    Stores: status.data && status.data.problems.length + (status.data.warnings?.length ?? 0) + staleStores,
  };
  const banner = about && BANNERS[about.data];
  return (
    <>
      <header>
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div class="bar">
          <a class="brand" href="#/incidents">
            <img src={logo} alt="" /> spoor
          </a>
          <nav aria-label="Pages">
            {PAGES.map((page) => (
              <a
                key={page}
                href={hrefOf(page.toLowerCase())}
                aria-current={route.page === page.toLowerCase() && 'page'}
              >
                {page}
                {Boolean(troubles[page]) && <span class="count">{troubles[page]}</span>}
              </a>
            ))}
          </nav>
          <div class="tools">
            {(status.failure || about?.data === 'live') && (
              <span class={`pulse${status.failure ? ' lost' : ''}`} role="status">
                {status.failure ? 'No connection' : 'Live'}
              </span>
            )}
            <IconButton name="keys" label="Keys" onClick={() => setShowsKeys(true)} />
            <IconButton name="theme" label="Switch between light and dark" onClick={toggleTheme} />
            <button type="button" onClick={() => (session ? endSession() : signOut())}>
              Sign out <span class="quiet">{name}</span>
            </button>
          </div>
        </div>
        {banner && <p class="banner">{banner}</p>}
      </header>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      {showsKeys && <KeysDialog close={() => setShowsKeys(false)} />}
    </>
  );
}
