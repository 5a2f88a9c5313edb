import { type Layout, laneOf, type Target } from './layout.js';
import type { Mark, SceneArrow, SceneLane } from './scene.js';

export const COLOR_NAMES = ['life', 'stripe', 'trace', 'claimed', 'read', 'listed', 'end', 'danger', 'paper'] as const;
export type Palette = Record<(typeof COLOR_NAMES)[number], string>;

const DIMMED = 0.18;
/** More arrows than this are drawn without heads and dashes, which would only blur. */
const MAX_DETAILED_ARROWS = 2500;

const clamp = (least: number, value: number, most: number): number => Math.min(most, Math.max(least, value));

/** Draws the lanes as of one moment. It uses a canvas because there can be tens of thousands of symbols. */
export class Painter {
  private readonly radius: number;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly layout: Layout,
    private readonly palette: Palette,
    private readonly now: number,
  ) {
    this.radius = clamp(1.1, layout.laneHeight * 0.27, 4.5);
  }

  /** Highlights the target and dims the other arrows. With none, it highlights the marks of the player's step. */
  paint(target: Target | undefined, stepCue: number | undefined): void {
    const { view, width, height } = this.layout;
    const arrows = view.arrows.filter(({ cue }) => cue <= this.now);
    const chosen = arrows.filter((arrow) => (target ? belongsToTarget(arrow, target) : arrow.cue === stepCue));
    const isRinged = (mark: Mark): boolean => (target ? mark === target : mark.cue === stepCue);
    this.context.clearRect(0, 0, width, height);
    this.lanes(target && laneOf(target));
    this.arrows(arrows, target && chosen.length > 0 ? DIMMED : 1);
    this.requests(isRinged);
    this.arrows(chosen, 1, true);
    this.traces(isRinged);
  }

  private lanes(chosen: SceneLane | undefined): void {
    const { context, layout, palette, now } = this;
    const { laneHeight, width } = layout;
    const { from, to } = layout.view.scale.span;
    const thickness = clamp(laneHeight, laneHeight * 0.3, 5) * (laneHeight < 5 ? 1 : 0.6);
    for (const [row, lane] of layout.view.lanes.entries()) {
      const y = layout.y(lane);
      context.globalAlpha = lane === chosen ? 1 : 0.45;
      context.fillStyle = palette.stripe;
      const band = Math.max(laneHeight, 3);
      if (lane === chosen || (laneHeight >= 8 && row % 2 === 0)) context.fillRect(0, y - band / 2, width, band);

      const born = Math.min(lane.started ?? lane.first, lane.first);
      if (born > now) continue;
      const left = layout.x(born);
      context.globalAlpha = 1;
      context.fillStyle = palette.life;
      context.fillRect(left, y - thickness / 2, layout.x(Math.min(now, lane.ended ?? lane.last)) - left, thickness);

      const reach = clamp(0.6, laneHeight * 0.36, 7);
      for (const [time, color, thick] of [
        [lane.ended, palette.end, 1.5],
        [lane.stopped, palette.danger, 3],
      ] as const) {
        if (time === undefined || time > Math.min(now, to) || time < from) continue;
        context.fillStyle = color;
        context.fillRect(layout.x(time) - thick / 2, y - reach, thick, 2 * reach);
      }
    }
  }

  private arrows(all: readonly SceneArrow[], strength: number, isChosen = false): void {
    const { context, layout, palette } = this;
    for (const how of ['exposed', 'seen'] as const) {
      const arrows = all.filter((arrow) => arrow.how === how);
      const crowd = isChosen ? arrows.length / 8 : layout.view.arrows.filter((arrow) => arrow.how === how).length;
      const isDetailed = crowd <= MAX_DETAILED_ARROWS;
      const isRead = how === 'seen';
      context.strokeStyle = context.fillStyle = isRead ? palette.read : palette.listed;
      context.globalAlpha = strength * clamp(isRead ? 0.14 : 0.05, (isRead ? 9 : 5) / Math.sqrt(crowd), 0.95);
      context.lineWidth = (isRead && isDetailed ? 1.2 : 0.9) + (isChosen ? 0.5 : 0);
      context.setLineDash(isRead || !isDetailed ? [] : [3, 3]);
      for (const arrow of arrows) this.arrow(arrow, isDetailed && (isRead || crowd < 300));
    }
    context.setLineDash([]);
  }

  private arrow({ trace, time, lane }: SceneArrow, hasHead: boolean): void {
    const { context, layout } = this;
    const [x0, y0, x1] = [layout.x(trace.time), layout.y(trace.lane), layout.x(time)];
    const down = Math.sign(layout.y(lane) - y0);
    // The arrow stops short of the lane, where its reader often leaves a trace of its own at the same time.
    const y1 = layout.y(lane) - (hasHead ? down * this.radius * 0.8 : 0);
    const head = hasHead ? clamp(3, this.radius * 1.6, 7) : 0;
    // The curve starts along the author's lane and ends vertically, so its head points at one lane and one time.
    context.beginPath();
    context.moveTo(x0, y0);
    context.quadraticCurveTo(x1, y0, x1, y1 - down * head);
    context.stroke();
    if (!hasHead) return;
    context.beginPath();
    context.moveTo(x1, y1);
    context.lineTo(x1 - head / 2, y1 - down * head);
    context.lineTo(x1 + head / 2, y1 - down * head);
    context.fill();
  }

  private requests(isRinged: (mark: Mark) => boolean): void {
    const { context, layout, palette } = this;
    context.lineWidth = 1.2;
    for (const request of layout.view.requests) {
      const { time, cue, lane, outcome } = request;
      if (cue > this.now) break;
      const reach = this.radius * (isRinged(request) ? 2 : 0.8);
      const [x, y] = [layout.x(time), layout.y(lane)];
      context.globalAlpha = outcome === 'ok' ? 0.6 : 0.9;
      context.strokeStyle = context.fillStyle = outcome === 'ok' ? palette.end : palette.danger;
      context.beginPath();
      if (outcome === 'ok') context.arc(x, y, reach / 2, 0, 2 * Math.PI);
      else {
        for (const side of [-reach, reach]) {
          context.moveTo(x - reach, y - side);
          context.lineTo(x + reach, y + side);
        }
      }
      context.stroke();
    }
  }

  private traces(isRinged: (mark: Mark) => boolean): void {
    const { context, layout, palette, radius } = this;
    for (const trace of layout.view.traces) {
      const { time, cue, lane, unclaimed } = trace;
      if (cue > this.now) break;
      // A trace from before the visible span is drawn dimmed at the left edge.
      context.globalAlpha = time < layout.view.scale.span.from ? DIMMED : 1;
      const x = layout.x(time);
      const hasRing = isRinged(trace);
      context.fillStyle = unclaimed ? palette.trace : palette.claimed;
      context.strokeStyle = hasRing ? palette.end : palette.paper;
      context.lineWidth = hasRing ? 2 : 1;
      const size = hasRing ? radius + 2.5 : radius;
      context.beginPath();
      // Unclaimed traces are circles and others squares, for people who cannot tell the colours apart.
      if (unclaimed) context.arc(x, layout.y(lane), size, 0, 2 * Math.PI);
      else context.rect(x - size * 0.9, layout.y(lane) - size * 0.9, size * 1.8, size * 1.8);
      context.fill();
      if (size > 2) context.stroke();
    }
  }
}

function belongsToTarget(arrow: SceneArrow, target: Target): boolean {
  if (target.kind === 'trace') return arrow.trace === target;
  if (target.kind === 'arrow') return arrow.cue === target.cue;
  return target.kind === 'lane' && (arrow.lane === target || arrow.trace.lane === target);
}
