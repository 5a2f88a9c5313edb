import { nameOf } from '../../model/path.js';
import { counted, listed } from '../../model/wording.js';
import { type Mark, marksOf, runsOf, type SceneTrace, type View } from './scene.js';

/** One event in words. The player steps through these. */
export interface PlayerStep {
  cue: number;
  /** Of a listing's arrows, the first. */
  mark: Mark;
  text: string;
}

export function nameOfTrace({ entry }: SceneTrace): string {
  if (!entry) return 'an earlier trace';
  const name = nameOf(entry.path) || entry.path;
  return entry.unnamed ? `${name} under a name that is not logged` : name;
}

function stepInWords(mark: Mark, together: readonly Mark[]): string {
  const actor = mark.lane.id;
  if (mark.kind === 'request')
    return `${actor}: ${mark.op} ${mark.path}${mark.outcome === 'ok' ? '' : ` (${mark.outcome})`}`;
  if (mark.kind === 'trace') return `${actor} leaves ${nameOfTrace(mark)}${mark.unclaimed ? ', without a claim' : ''}`;
  const traces = together.flatMap((each) => (each.kind === 'arrow' ? each.trace : []));
  const authors = listed([...new Set(traces.map(({ lane }) => lane.id))]);
  const what = traces.length > 1 ? counted(traces.length, 'trace') : nameOfTrace(mark.trace);
  const ended = traces.length === 1 && mark.inherited ? ', who had already ended' : '';
  return `${actor} ${mark.how === 'seen' ? 'reads' : 'lists'} ${what}, left by ${authors}${ended}`;
}

/** A step for each request, in the log's order. All handoffs of one listing make a single step. */
export function stepsOf(view: View): PlayerStep[] {
  return runsOf(marksOf(view), ({ cue }) => cue).map((together) => {
    const [mark] = together;
    return { cue: mark.cue, mark, text: stepInWords(mark, together) };
  });
}
