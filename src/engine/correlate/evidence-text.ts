import type { Evidence, Finding } from '../../../model/finding.js';
import { versionOf } from './findings.js';

const cache = new WeakMap<Finding, { version: string; text: string }>();

function namesIn({ actor, event }: Evidence): (string | undefined)[] {
  const { store, path, to, principal, address, credential, session, run, agent, referer, text, source } = event;
  const places = [`${store}:${path}`, to && `${store}:${to}`];
  return [...places, actor.id, principal, address, credential, session, run, agent, referer, text, source];
}

/** Every name in a finding's evidence, in lower case, to search in. It is kept until the finding changes. */
export function evidenceText(finding: Finding): string {
  const version = versionOf(finding);
  const known = cache.get(finding);
  if (known?.version === version) return known.text;
  const { id, preview, tool, witnesses, chain = [] } = finding;
  const evidence = [...witnesses, ...chain.flatMap(({ left, taken }) => [left, taken])];
  const text = [...new Set([id, preview, tool, ...evidence.flatMap(namesIn)])].join('\n').toLowerCase();
  cache.set(finding, { version, text });
  return text;
}
