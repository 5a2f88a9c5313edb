import type { VNode } from 'preact';
import { counted } from '../../model/wording.js';
import { SeverityBadge, UntrustedText } from '../components/text.js';
import { formatDateTime } from '../format.js';
import { type Scene, totalsPlayed, type View } from './scene.js';
import type { PlayerStep } from './steps.js';
import { takersInWords } from './tooltip.js';
import type { Player } from './use-player.js';

interface CaptionProps {
  scene: Scene;
  view: View;
  steps: PlayerStep[];
  player: Player;
  hint: string;
}

function Step({ step, steps }: { step: PlayerStep; steps: PlayerStep[] }): VNode {
  const { mark, text } = step;
  const together = steps.filter((each) => each.mark.time === mark.time);
  return (
    <p>
      <UntrustedText>{text}</UntrustedText>
      {mark.kind === 'trace' && <span class="quiet">{takersInWords(mark)}</span>}
      {together.length > 1 && (
        <span class="quiet">
          ({together.indexOf(step) + 1} of {together.length} at this time)
        </span>
      )}
    </p>
  );
}

/** Describes the current moment in words: the totals so far, the last event, and the last findings. */
export function Caption({ scene, view, steps, hint, player: { now, isPlaying } }: CaptionProps): VNode {
  const { joined, traces, seen, exposed } = totalsPlayed(scene, now);
  const isWhole = !Number.isFinite(now);
  const step = isWhole ? undefined : steps.findLast(({ cue }) => cue <= now);
  const latest = isWhole ? undefined : view.moments.findLast(({ time }) => time <= now);
  return (
    <div class={`caption${isPlaying ? ' playing' : ''}`} role="status" aria-live={isPlaying ? 'off' : 'polite'}>
      <p>
        <strong>{isWhole ? 'In all' : `${formatDateTime(now)} UTC`}</strong>
        <span class="quiet">
          {counted(joined, 'actor')} · {counted(traces, 'trace')} · {counted(seen, 'read')} ·{' '}
          {counted(exposed, 'listed', 'listed')}
        </span>
      </p>
      {isWhole && <p class="quiet">{hint}</p>}
      {step && <Step step={step} steps={steps} />}
      <p>
        {view.moments
          .filter(({ time }) => time === latest?.time)
          .map(({ severity, text }, index) => (
            <span key={index}>
              {severity && <SeverityBadge severity={severity} />} {text}.
            </span>
          ))}
      </p>
    </div>
  );
}
