import { render } from 'preact';
import { App } from './app.js';
import { escapeRenderedText } from './escape-text.js';
import { keepScrollPositions } from './place.js';
import { takeTokenFromUrl } from './session.js';
import { returnFromProvider } from './single-sign-on.js';
import './styles/tokens.css';
import './styles/base.css';
import './styles/components.css';
import './styles/shell.css';
import './styles/pages.css';
import './styles/actor-and-stores.css';
import './styles/sign-in.css';
import './styles/response.css';
import './styles/triage.css';
import './styles/timeline.css';
import './styles/timeline-controls.css';

escapeRenderedText();
takeTokenFromUrl();
addEventListener('hashchange', takeTokenFromUrl);
keepScrollPositions();
const root = document.getElementById('console') as HTMLElement;
render(
  <p class="loading" role="status">
    Signing in…
  </p>,
  root,
);
returnFromProvider().finally(() => render(<App />, root));
