import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { IncidentPage } from '../../src/server/api/schemas/incidents.js';
import { useApi } from '../api.js';
import { Icon } from '../components/icon.js';
import { formatCount } from '../format.js';
import { useKeys } from '../hooks.js';
import { returnTo } from '../place.js';
import { lastQueue, markOpened } from '../queue/last-queue.js';
import { apiQueryOf } from '../queue/views.js';
import { hrefOf, toQueryString } from '../route.js';

const TO_DO = `/incidents${toQueryString({ ...apiQueryOf(new URLSearchParams()), limit: '1' })}`;

function backToQueue(): void {
  const queue = lastQueue();
  if (queue) returnTo(queue.entry, queue.href);
  else location.assign(hrefOf('incidents'));
}

function followCrumb(event: MouseEvent): void {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  backToQueue();
}

/** The way back to the queue, and to its previous and next incident. One that came by a link steps through "To do". */
export function QueueSteps({ id }: { id: string }): VNode {
  const queue = lastQueue();
  const seen = queue?.ids.includes(id) ? queue.ids : undefined;
  const toDo = useApi<IncidentPage>(seen ? undefined : TO_DO, {}).data?.refs?.map((ref) => ref.id);
  const ids = seen ?? toDo ?? [];
  const index = ids.indexOf(id);
  const [previous, next] = [ids[index - 1], ids[index + 1]].map((each) => each && hrefOf('incidents', each));
  const go = (href: string | undefined) => (): void => void (href && location.assign(href));
  useLayoutEffect(() => markOpened(id), [id]);
  useKeys({ j: go(next), k: go(previous), u: backToQueue });
  return (
    <div class="crumbs steps">
      <p>
        <a href={queue?.href ?? hrefOf('incidents')} onClick={followCrumb}>
          Incidents
        </a>{' '}
        / <span class="logged">{id}</span>
      </p>
      {(previous || next) && (
        <nav aria-label="Queue">
          {index >= 0 && `${formatCount(index + 1)} of ${formatCount(ids.length)}${seen ? '' : ' to do'}`}
          <button type="button" class="small" disabled={!previous} aria-keyshortcuts="k" onClick={go(previous)}>
            <Icon name="back" /> Previous
          </button>
          <button type="button" class="small" disabled={!next} aria-keyshortcuts="j" onClick={go(next)}>
            Next <Icon name="forward" />
          </button>
        </nav>
      )}
    </div>
  );
}
