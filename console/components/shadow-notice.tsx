import type { VNode } from 'preact';
import { counted } from '../../model/wording.js';
import type { Page } from '../../src/server/api/schemas/common.js';
import { SLOW_POLL_MS, useApi } from '../api.js';
import { hrefOf } from '../route.js';
import { Notice } from './states.js';

/** Says that incidents wait in shadow mode, since a queue without them would read as all clear. */
export function ShadowNotice(): VNode | null {
  const path = '/incidents?shadow=true&merged=false&status=open,acknowledged&limit=1';
  const total = useApi<Page<unknown>>(path, { pollMs: SLOW_POLL_MS }).data?.total;
  if (!total) return null;
  return (
    <Notice>
      Shadow mode holds back{' '}
      <a href={hrefOf('incidents', undefined, { view: 'all', shadow: 'true' })}>{counted(total, 'incident')}</a>. Those
      that are still open will alert when it is switched off.
    </Notice>
  );
}
