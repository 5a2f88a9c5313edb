import type { VNode } from 'preact';
import { DAY_MS, MINUTE_MS } from '../../model/time.js';
import { formatSpan } from '../../model/wording.js';
import { formatClock, formatDateTime, formatDay } from '../format.js';
import type { Layout } from './layout.js';

const TICK_PX = 92;
/** The widths of a tick's texts. */
const [DAY_PX, SHORT_CLOCK_PX, LONG_CLOCK_PX] = [48, 40, 58];
const FLAG_PX = 11;
const LABEL_PX = 48;
const MAX_FLAG_ROWS = 4;
const MILESTONE_LABELS: Record<string, string> = { alert: 'Alert', wipe: 'Wiped', return: 'Back' };

const at = (x: number): { left: string } => ({ left: `${x}px` });

export function Axis({ layout }: { layout: Layout }): VNode {
  const ticks: { time: number; stepMs: number; isNewDay: boolean }[] = [];
  let free = 0;
  for (const tick of layout.view.scale.ticks(TICK_PX / layout.plotWidth)) {
    const previous = ticks.at(-1);
    const isNewDay = !previous || formatDay(previous.time) !== formatDay(tick.time);
    const clockPx = tick.stepMs >= DAY_MS ? 0 : tick.stepMs < MINUTE_MS ? LONG_CLOCK_PX : SHORT_CLOCK_PX;
    const [left, width] = [layout.x(tick.time), clockPx + (isNewDay ? DAY_PX : 0)];
    if (left < free || left + width > layout.width) continue;
    ticks.push({ ...tick, isNewDay });
    free = left + width;
  }
  return (
    <div class="axis" aria-hidden="true">
      <span class="row-name">Time, UTC</span>
      {ticks.map(({ time, stepMs, isNewDay }) => (
        <span key={time} class="tick" style={at(layout.x(time))}>
          {isNewDay && <b>{formatDay(time)} </b>}
          {stepMs < DAY_MS && formatClock(time, stepMs < MINUTE_MS)}
        </span>
      ))}
    </div>
  );
}

/** The left edges of labels for these points, in order. Each is as near its point as the others and the edges let it. */
function labelEdges(points: number[], width: number): number[] {
  const pitch = Math.min(LABEL_PX, width / points.length);
  let free = 0;
  return points.map((x, index) => {
    const left = Math.min(Math.max(free, x - LABEL_PX / 2), width - LABEL_PX - pitch * (points.length - 1 - index));
    free = left + pitch;
    return Math.max(0, left);
  });
}

/** A flag for each finding at the time when it was raised, and a label for each alert, wipe and return. */
export function FindingFlags({ layout, now, seek }: { layout: Layout; now: number; seek(time: number): void }): VNode {
  const { moments } = layout.view;
  const milestones = moments.filter(({ kind }) => kind in MILESTONE_LABELS);
  const edges = labelEdges(
    milestones.map(({ time }) => layout.x(time)),
    layout.width,
  );
  const taken: number[] = [];
  const flags = moments
    .filter(({ kind }) => kind === 'finding')
    .map((moment) => {
      const x = layout.x(moment.time);
      const free = taken.findIndex((last) => x - last >= FLAG_PX);
      const row = free >= 0 ? free : Math.min(taken.length, MAX_FLAG_ROWS - 1);
      taken[row] = x;
      return { ...moment, x, row };
    });
  return (
    // These are only a shortcut for the pointer. Keyboard users reach the same moments with the player's buttons.
    <div class="flags" aria-hidden="true" style={{ height: `${26 + Math.max(1, taken.length) * FLAG_PX}px` }}>
      <span class="row-name">Findings</span>
      {milestones.map(({ kind, time, text }, index) => (
        <span
          key={index}
          class={`turn ${kind}`}
          title={text}
          style={{ ...at(edges[index] as number), width: `${LABEL_PX - 2}px` }}
          onPointerUp={() => seek(time)}
        >
          {MILESTONE_LABELS[kind]}
        </span>
      ))}
      {flags.map(({ x, row, time, text, severity }, index) => (
        <span
          key={index}
          class={`flag ${severity}${time > now ? ' coming' : ''}`}
          title={`${formatDateTime(time)}, ${severity}: ${text}`}
          style={{ ...at(x), bottom: `${row * FLAG_PX + 2}px` }}
          onPointerUp={() => seek(time)}
        />
      ))}
    </div>
  );
}

/** The vertical lines across the lanes and charts: folded gaps, alerts, wipes, returns and the playhead. */
export function Gridlines({ layout, now }: { layout: Layout; now: number }): VNode {
  const { scale, moments } = layout.view;
  const inset = layout.isNarrow ? 1 : 5;
  return (
    <div class="rules" aria-hidden="true">
      {scale.segments
        .filter(({ isFolded }) => isFolded)
        .map(({ from, to, left, right }) => (
          <div
            key={from}
            class="fold"
            style={{
              ...at(layout.xOfPosition(left) + inset),
              width: `${(right - left) * layout.plotWidth - 2 * inset}px`,
            }}
          >
            <span>{formatSpan(to - from)} of quiet</span>
          </div>
        ))}
      {moments
        .filter(({ kind }) => kind in MILESTONE_LABELS)
        .map(({ kind, time }) => (
          <div key={kind + time} class={`rule ${kind}`} style={at(layout.x(time))} />
        ))}
      {Number.isFinite(now) && <div class="rule playhead" style={at(layout.x(now))} />}
    </div>
  );
}
