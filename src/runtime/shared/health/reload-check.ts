import { ellipsize } from '../../../../model/escape.js';
import { maskSecrets } from '../../../../model/secrets.js';
import type { HealthCheck } from './problem-tracker.js';

const MAX_REASON_CHARS = 500;

/** `reason` is why the last reload was refused; undefined once a config has been taken since. */
export function reloadCheck(reason: string | undefined): HealthCheck {
  const why = ellipsize(maskSecrets(reason ?? '').replaceAll('\n', '; '), MAX_REASON_CHARS);
  return {
    problem: 'reload',
    isBad: reason !== undefined,
    holdMs: 0,
    summary: `was not reloaded, so the old one goes on: ${why}`,
  };
}
