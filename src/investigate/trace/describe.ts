import { counted, listed } from '../../../model/wording.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { credentialName } from '../credential.js';
import { columns, shortTable, traceTable } from '../tables.js';
import type { ActorRecord, TraceResult } from './trace.js';

const MAX_NAMES = 20;

export const HOW_WORDS: Record<ActorRecord['how'], string> = { origin: 'origin', read: 'read', listed: 'only listed' };

export function reachOf({ actors }: TraceResult): string {
  const count = (how: ActorRecord['how']): number => actors.filter((actor) => actor.how === how).length;
  return `${counted(actors.length, 'actor')}: ${count('origin')} at the origin, ${count('read')} read a trace, and ${count('listed')} only listed one`;
}

export function describeChain(page: TextPage, chain: TraceResult['chain']): void {
  for (const { trace, pickup, basis } of chain) {
    const step = (time: string, text: string): void => page.field(readableTime(time), [text], { labelWidth: 25 });
    step(trace.time, `${trace.actor} left ${trace.store}:${trace.path} (${trace.op}, ${trace.source}:${trace.line})`);
    if (!pickup) continue;
    const doubt = basis === 'earlier' ? ', which may be unrelated' : '';
    step(pickup.time, `${pickup.actor} ${HOW_WORDS[pickup.how]} it (${pickup.source}:${pickup.line})${doubt}`);
  }
}

export function describeTrace(page: TextPage, result: TraceResult): void {
  const { chain, actors, places, containment } = result;
  if (chain.length > 0) page.heading(`Back to the first author: ${result.firstAuthor}`);
  describeChain(page, chain);

  page.heading(`Forwards to ${reachOf(result)}`);
  const actorRows = actors.map(({ actor, hop, how, since, via, wrote, state }) => {
    return [actor, hop, HOW_WORDS[how], readableTime(since), via?.trace.actor ?? '', wrote, state];
  });
  shortTable(page, columns('Actor', '#Hop', 'How', 'Since', 'From', '#Wrote', 'State'), actorRows);
  if (places.length > 0) page.heading(`What they wrote from then on, in ${counted(places.length, 'place')}`);
  const placeRows = places.map(({ store, prefix, hop, authors, traces, standing, suspect }) => {
    return [`${store}:${prefix}`, hop, authors, traces, standing, suspect ? 'suspect' : ''];
  });
  shortTable(page, columns('Place', '#Hop', '#Authors', '#Traces', '#Standing', ''), placeRows);

  const { runs, unknownActors, credentials, traces } = containment;
  const field = (label: string, items: string[]): void => page.field(label, items, { labelWidth: 18 });
  page.heading(`To contain, as of ${readableTime(result.asOf)}`);
  field('Runs alive', [runs.length > 0 ? listed(runs, MAX_NAMES) : 'none']);
  if (unknownActors.length > 0) field('Not known as runs', [listed(unknownActors, MAX_NAMES)]);
  const uses = credentials.map((use) => `${credentialName(use)} on ${use.store}, by ${counted(use.actors, 'actor')}`);
  const more = uses.length > MAX_NAMES ? [`and ${uses.length - MAX_NAMES} more`] : [];
  field('Credentials', [...uses.slice(0, MAX_NAMES), ...more]);
  field('Traces standing', [traces.length > 0 ? traces.length.toLocaleString('en-US') : 'none']);
  page.gap();
  traceTable(page, traces);
}
