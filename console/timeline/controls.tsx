import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Options } from '../components/form.js';
import { Icon, IconButton } from '../components/icon.js';
import { formatDateTime } from '../format.js';
import { useKeys } from '../hooks.js';
import { Caption } from './caption.js';
import type { Scene, View } from './scene.js';
import type { PlayerStep } from './steps.js';
import type { Player } from './use-player.js';

const SCRUB_STEPS = 1000;
const SPEEDS = [0.25, 1, 4];

interface PlayerProps {
  scene: Scene;
  view: View;
  steps: PlayerStep[];
  player: Player;
  /** A usage hint, shown until the player is used. */
  hint: string;
}

export function Controls({ scene, view, steps, player, hint }: PlayerProps): VNode {
  const { now, seek, isPlaying, speed } = player;
  const { scale, moments } = view;
  const momentStops = useMemo(() => moments.map(({ time }) => time), [moments]);
  const allStops = useMemo(
    () => [...steps.map(({ cue }) => cue), ...momentStops].sort((a, b) => a - b),
    [steps, moments],
  );
  const back = (stops: number[]) => (): void => seek(stops.findLast((stop) => stop < now) ?? scale.span.from);
  // While the whole timeline is shown (`now` is Infinity), a step forward goes to the first step.
  const forward = (stops: number[]) => (): void =>
    seek(stops.find((stop) => stop > now || !Number.isFinite(now)) ?? Number.POSITIVE_INFINITY);
  useKeys({
    p: player.toggle,
    ',': back(allStops),
    '.': forward(allStops),
    '[': back(momentStops),
    ']': forward(momentStops),
  });

  return (
    <div class="controls">
      <div class="transport">
        <IconButton name="earlier" label="Previous finding or turning point" onClick={back(momentStops)} />
        <IconButton name="back" label="Step back" onClick={back(allStops)} />
        <button type="button" class="primary play" onClick={player.toggle}>
          <Icon name={isPlaying ? 'pause' : 'play'} />
          {isPlaying ? 'Pause' : 'Play'}
        </button>
        <IconButton name="forward" label="Step forward" onClick={forward(allStops)} />
        <IconButton name="later" label="Next finding or turning point" onClick={forward(momentStops)} />
        <select
          aria-label="Speed"
          value={speed}
          onChange={(event) => player.setSpeed(Number(event.currentTarget.value))}
        >
          <Options of={SPEEDS.map((each) => [String(each), `${each}×`])} />
        </select>
      </div>
      <Caption scene={scene} view={view} steps={steps} player={player} hint={hint} />
    </div>
  );
}

export function Scrubber({ view: { scale }, player: { now, seek } }: Pick<PlayerProps, 'view' | 'player'>): VNode {
  return (
    <input
      class="scrubber"
      type="range"
      aria-label="Moment"
      aria-valuetext={Number.isFinite(now) ? `${formatDateTime(now)} UTC` : 'The end'}
      max={SCRUB_STEPS}
      value={Math.round(scale.positionOf(now) * SCRUB_STEPS)}
      onInput={(event) => {
        const position = event.currentTarget.valueAsNumber / SCRUB_STEPS;
        seek(position < 1 ? scale.timeAt(position) : Number.POSITIVE_INFINITY);
      }}
    />
  );
}
