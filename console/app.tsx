import type { VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import type { Caller } from '../src/server/api/schemas/tokens.js';
import { CallerContext, useApi } from './api.js';
import { Await, Empty } from './components/states.js';
import { GrantsProvider } from './grants/in-force.js';
import { IncidentPage } from './incident/incident-page.js';
import { ActorPage } from './pages/actor.js';
import { AuditPage } from './pages/audit.js';
import { ChangesPage } from './pages/changes.js';
import { DeliveriesPage } from './pages/deliveries.js';
import { SanctionsPage } from './pages/sanctions.js';
import { SignInPage } from './pages/sign-in.js';
import { SilencesPage } from './pages/silences.js';
import { StoresPage } from './pages/stores.js';
import { SurfacesPage } from './pages/surfaces.js';
import { QueuePage } from './queue/queue-page.js';
import { type Route, useRoute } from './route.js';
import { useSession } from './session.js';
import { Shell } from './shell.js';
import { ThemeContext, useTheme } from './theme.js';

function CurrentPage({ page, id, query }: Route): VNode {
  const [fault] = useErrorBoundary();
  if (fault) return <Empty title="This page could not be drawn" isPage>{`It is a fault in spoor: ${fault}`}</Empty>;
  if (page === 'incidents') return id ? <IncidentPage id={id} query={query} /> : <QueuePage query={query} />;
  if (page === 'actors' && id) return <ActorPage id={id} query={query} />;
  if (page === 'surfaces')
    return (
      <GrantsProvider>
        <SurfacesPage query={query} />
      </GrantsProvider>
    );
  if (page === 'stores')
    return (
      <GrantsProvider>
        <StoresPage />
      </GrantsProvider>
    );
  if (page === 'changes') return <ChangesPage query={query} />;
  if (page === 'silences') return <SilencesPage />;
  if (page === 'sanctions') return <SanctionsPage query={query} />;
  if (page === 'deliveries') return <DeliveriesPage />;
  if (page === 'audit') return <AuditPage query={query} />;
  return (
    <Empty title="There is no such page" isPage>
      The link may have been cut short. <a href="#/incidents">Go to the incidents.</a>
    </Empty>
  );
}

function SignedIn({ toggleTheme }: { toggleTheme(): void }): VNode {
  const route = useRoute();
  return (
    <Await loaded={useApi<Caller>('/me', {})} what="the console" isPage>
      {(caller) => (
        <CallerContext.Provider value={caller}>
          <Shell route={route} toggleTheme={toggleTheme}>
            <CurrentPage key={`${route.page}/${route.id}`} {...route} />
          </Shell>
        </CallerContext.Provider>
      )}
    </Await>
  );
}

export function App(): VNode {
  const [theme, toggleTheme] = useTheme();
  const { token, notice } = useSession();
  return (
    <ThemeContext.Provider value={theme}>
      {token === null ? <SignInPage notice={notice} /> : <SignedIn key={token} toggleTheme={toggleTheme} />}
    </ThemeContext.Provider>
  );
}
