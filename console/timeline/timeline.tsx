import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted } from '../../model/wording.js';
import type { Timeline } from '../../src/server/console/schemas.js';
import { useApi } from '../api.js';
import { IconButton } from '../components/icon.js';
import { ActorLink } from '../components/text.js';
import { useKeys, useWidth } from '../hooks.js';
import { setQuery, timeParam, toQueryString } from '../route.js';
import { Axis, FindingFlags, Gridlines } from './axis.js';
import { Charts } from './charts.js';
import { Controls, Scrubber } from './controls.js';
import { Lanes } from './lanes.js';
import { Layout } from './layout.js';
import { Legend } from './legend.js';
import { sceneOf, type ViewOptions, viewOf } from './scene.js';
import { stepsOf } from './steps.js';
import { usePlayer } from './use-player.js';
import { closeUpOf, focusQuery, parseViewOptions, spanAround, viewOptionsQuery } from './view-options.js';

const ZOOM = 3;
const PAN = 0.7;

const HINTS = {
  roomy:
    'Play it, drag across the lanes to zoom, or click an actor to follow it. Tap a mark, or use the arrow keys in the lanes, for its details.',
  crowded: 'There are too many lanes to tell apart. Click any moment for a close-up, or drag across the lanes.',
  sampled: " This is a sample: each actor's first marks and an even share of the rest.",
};

interface TimelineProps {
  timeline: Timeline;
  /** The API path of the timeline, for requesting more detail. */
  path: string;
  query: URLSearchParams;
}

function Switch({ label, isOn, set }: { label: string; isOn: boolean; set(isOn: boolean): void }): VNode {
  return (
    <label>
      <input type="checkbox" checked={isOn} onChange={() => set(!isOn)} />
      {label}
    </label>
  );
}

export function TimelinePlayer({ timeline, path, query }: TimelineProps): VNode {
  const viewOptions = parseViewOptions(query);
  const focus = toQueryString(focusQuery(viewOptions));
  // A sampled timeline is drawn at once, and replaced when the full detail of the current view has loaded.
  const detail = useApi<Timeline>(timeline.sampled && focus ? path + focus : undefined, { version: timeline.to }).data;
  const overall = useMemo(() => sceneOf(timeline), [timeline]);
  const scene = useMemo(() => (detail ? sceneOf(detail) : overall), [detail, overall]);
  const view = useMemo(() => viewOf(scene, viewOptions), [scene, JSON.stringify(viewOptions)]);
  const whole = useMemo(() => viewOf(overall, {}).scale, [overall]);
  const steps = useMemo(() => stepsOf(view), [view]);
  const [plot, width] = useWidth();
  const layout = useMemo(() => new Layout(view, width), [view, width]);
  const player = usePlayer(view.scale, timeParam(query, 't'));
  const { now } = player;
  const step = Number.isFinite(now) ? steps.findLast(({ cue }) => cue <= now) : undefined;

  const updateView = (changes: ViewOptions): void => setQuery(viewOptionsQuery({ ...viewOptions, ...changes }));
  const [left, right] = [whole.positionOf(view.scale.span.from), whole.positionOf(view.scale.span.to)];
  const [middle, share] = [(left + right) / 2, right - left];
  const frame = (position: number, part: number) => (): void => updateView({ zoom: spanAround(whole, position, part) });
  const zoomIn = frame(Number.isFinite(now) ? whole.positionOf(now) : middle, share / ZOOM);
  const zoomOut = frame(middle, share * ZOOM);
  const [earlier, later] = [frame(middle - share * PAN, share), frame(middle + share * PAN, share)];
  const reset = (): void => updateView({ zoom: undefined, actor: undefined });
  useKeys({ '+': zoomIn, '=': zoomIn, '-': zoomOut, '<': earlier, '>': later, '0': reset });

  const hint = HINTS[layout.isCrowded ? 'crowded' : 'roomy'] + ((detail ?? timeline).sampled ? HINTS.sampled : '');
  return (
    <>
      <Controls scene={scene} view={view} steps={steps} player={player} hint={hint} />
      <div class="plot-head">
        <Legend view={view} />
        <div class="framing">
          <span class="quiet">
            {viewOptions.actor !== undefined && (
              <>
                Following <ActorLink id={viewOptions.actor} span={{ from: timeline.from, to: timeline.to }} /> ·{' '}
              </>
            )}
            {view.lanes.length < scene.lanes.length && `${view.lanes.length} of `}
            {counted(scene.lanes.length, 'lane')}
          </span>
          <Switch
            label="Listings"
            isOn={!viewOptions.hidesListings}
            set={(isOn) => updateView({ hidesListings: !isOn })}
          />
          {scene.lanes.some(({ named }) => !named) && (
            <Switch
              label="Actors that no finding names"
              isOn={!viewOptions.onlyNamed}
              set={(isOn) => updateView({ onlyNamed: !isOn })}
            />
          )}
          {viewOptions.zoom && <IconButton name="back" label="Move earlier" onClick={earlier} />}
          {viewOptions.zoom && <IconButton name="forward" label="Move later" onClick={later} />}
          <IconButton name="minus" label="Zoom out" onClick={zoomOut} />
          <IconButton name="plus" label="Zoom in" onClick={zoomIn} />
          <button type="button" disabled={!focus} onClick={reset}>
            Show all
          </button>
        </div>
      </div>
      <div class="plot-frame">
        <div
          class={`plot${layout.isNarrow ? ' narrow' : ''}`}
          ref={plot}
          style={{ '--gutter': `${layout.gutter}px`, '--margin': `${layout.margin}px` }}
        >
          <Scrubber view={view} player={player} />
          <FindingFlags layout={layout} now={now} seek={player.seek} />
          <div class="ruled">
            <Gridlines layout={layout} now={step?.cue === now ? step.mark.time : now} />
            <Lanes
              layout={layout}
              now={now}
              stepCue={step?.cue}
              followed={viewOptions.actor}
              updateView={updateView}
              closeUp={(time) => updateView({ zoom: closeUpOf(overall, viewOptions, whole, time) })}
            />
            {view.lanes.length === 0 && <p class="nothing">Nothing happened in this part of the timeline.</p>}
            <Axis layout={layout} />
            <Charts layout={layout} now={now} hasWork={timeline.hasWork} />
          </div>
        </div>
      </div>
    </>
  );
}
