import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../model/wording.js';
import { ThemeContext } from '../theme.js';
import { type Layout, laneOf } from './layout.js';
import { COLOR_NAMES, Painter, type Palette } from './paint.js';
import type { SceneLane, ViewOptions } from './scene.js';
import { Tooltip } from './tooltip.js';
import { useSelection } from './use-selection.js';

const LABEL_PX = 12;
const MIN_DRAG_PX = 8;
const HIT_RADIUS_PX = { mouse: 11, touch: 22 };

interface LanesProps {
  layout: Layout;
  now: number;
  /** The cue of the player's current step, whose marks are highlighted. */
  stepCue: number | undefined;
  followed: string | undefined;
  updateView(viewOptions: ViewOptions): void;
  closeUp(time: number): void;
}

export function Lanes({ layout, now, stepCue, followed, updateView, closeUp }: LanesProps): VNode {
  const { view, width, height } = layout;
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useContext(ThemeContext);
  const [pointer, setPointer] = useState<{ x: number; y: number; isTouch: boolean }>();
  const [dragFrom, setDragFrom] = useState<number>();
  const drag = pointer && dragFrom !== undefined && Math.abs(pointer.x - dragFrom) >= MIN_DRAG_PX;
  const follow = ({ id }: SceneLane): void => updateView({ actor: id === followed ? undefined : id });
  const { selected, select, onKeyDown } = useSelection(view, now, follow);
  const hovered =
    pointer && !pointer.isTouch && !drag ? layout.targetAt(pointer.x, pointer.y, now, HIT_RADIUS_PX.mouse) : undefined;
  const target = drag ? undefined : (hovered ?? selected);
  const track = ({ offsetX: x, offsetY: y, pointerType }: PointerEvent): void =>
    setPointer({ x, y, isTouch: pointerType !== 'mouse' });

  useLayoutEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const context = element.getContext('2d');
    if (!context) return;
    const styles = getComputedStyle(element);
    const palette = Object.fromEntries(
      COLOR_NAMES.map((color) => [color, styles.getPropertyValue(`--${color}`)]),
    ) as Palette;
    Object.assign(element, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    new Painter(context, layout, palette, now).paint(target, stepCue);
  }, [layout, now, stepCue, target, theme]);

  const release = (): void => {
    setDragFrom(undefined);
    if (!pointer || dragFrom === undefined) return;
    if (drag) {
      const [from, to] = [Math.min(dragFrom, pointer.x), Math.max(dragFrom, pointer.x)].map((x) => layout.timeAt(x));
      if (from !== undefined && to !== undefined && from < to) updateView({ zoom: { from, to } });
    } else if (layout.isCrowded && pointer.x > layout.gutter) closeUp(layout.timeAt(pointer.x));
    else if (hovered) follow(laneOf(hovered));
    else if (pointer.isTouch) {
      // A finger cannot hover, so a tap shows the details, and following is a button among them.
      const tapped = layout.targetAt(pointer.x, pointer.y, now, HIT_RADIUS_PX.touch);
      select(tapped === selected ? undefined : tapped);
    }
  };

  const every = Math.ceil(LABEL_PX / layout.laneHeight) * (layout.isCrowded ? 2 : 1);
  return (
    <div
      class="lanes"
      style={{ height: `${height}px` }}
      role="application"
      aria-label="Lanes. Left and right go through the marks, up and down through the actors, and Enter follows one."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
      tabIndex={0}
      onKeyDown={(event) => {
        if (event.target === event.currentTarget && onKeyDown(event)) setPointer(undefined);
      }}
    >
      <canvas
        ref={canvas}
        class={layout.isCrowded ? 'crowded' : undefined}
        role="img"
        aria-label={`${counted(view.lanes.length, 'lane')} with ${counted(view.traces.length, 'trace')} and ${counted(view.arrows.length, 'arrow')}`}
        onPointerMove={track}
        onPointerLeave={() => setPointer(undefined)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          track(event);
          setDragFrom(event.offsetX);
        }}
        onPointerUp={release}
        onPointerCancel={() => setDragFrom(undefined)}
      />
      <div aria-hidden="true">
        {view.lanes
          .filter((_, row) => row % every === 0)
          .map((lane) => (
            <bdi
              key={lane.id}
              dir="ltr"
              class={`lane-name${lane.named ? ' named' : ''}${lane.id === followed ? ' followed' : ''}`}
              style={{ top: `${layout.y(lane)}px`, width: `${layout.gutter - 14}px` }}
            >
              {lane.id}
            </bdi>
          ))}
      </div>
      {drag && (
        <div
          class="brush"
          style={{ left: `${Math.min(dragFrom, pointer.x)}px`, width: `${Math.abs(pointer.x - dragFrom)}px` }}
        />
      )}
      {hovered && <Tooltip target={hovered} layout={layout} pointer={pointer} />}
      <div role="status">
        {selected && !hovered && !drag && (
          <Tooltip target={selected} layout={layout}>
            <button type="button" class="small" onClick={() => follow(laneOf(selected))}>
              {laneOf(selected).id === followed ? 'Stop following' : 'Follow this actor'}
            </button>
            <button type="button" class="small" onClick={() => select(undefined)}>
              Close
            </button>
          </Tooltip>
        )}
      </div>
    </div>
  );
}
