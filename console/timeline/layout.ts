import type { Mark, SceneLane, View } from './scene.js';

/** A plot narrower than this, as on a phone, gives less room to the lanes' names and the margin. */
const NARROW_PX = 560;
const EDGE_PX = 8;
const TALLEST_LANE_PX = 30;
const MAX_HEIGHT_PX = 560;
/** With more lanes than this, not every lane has room for its name. */
export const MAX_NAMED_LANES = 46;

/** What the pointer or the keyboard is on. */
export type Target = Mark | SceneLane;

/** Maps a view to pixels on a plot of a given width. Lanes get thinner as needed, so that all of them fit. */
export class Layout {
  readonly isNarrow: boolean;
  /** The room for the lanes' names on the left, and the margin on the right. */
  readonly gutter: number;
  readonly margin: number;
  readonly laneHeight: number;
  readonly height: number;
  readonly plotWidth: number;
  private readonly rows: Map<SceneLane, number>;

  constructor(
    readonly view: View,
    readonly width: number,
  ) {
    this.isNarrow = width < NARROW_PX;
    this.gutter = this.isNarrow ? 100 : 132;
    this.margin = this.isNarrow ? 10 : 24;
    this.laneHeight = Math.min(TALLEST_LANE_PX, MAX_HEIGHT_PX / Math.max(1, view.lanes.length));
    this.height = Math.ceil(this.laneHeight * Math.max(3, view.lanes.length)) + 2 * EDGE_PX;
    this.plotWidth = Math.max(1, width - this.gutter - this.margin);
    this.rows = new Map(view.lanes.map((lane, row) => [lane, row]));
  }

  /** The lanes are too thin to tell apart. */
  get isCrowded(): boolean {
    return this.view.lanes.length > 2 * MAX_NAMED_LANES;
  }

  xOfPosition(position: number): number {
    return this.gutter + position * this.plotWidth;
  }

  x(time: number): number {
    return this.xOfPosition(this.view.scale.positionOf(time));
  }

  y(lane: SceneLane): number {
    return EDGE_PX + ((this.rows.get(lane) ?? 0) + 0.5) * this.laneHeight;
  }

  timeAt(x: number): number {
    return this.view.scale.timeAt((x - this.gutter) / this.plotWidth);
  }

  /** The nearest mark within `radius` that has appeared by `now`, or else the lane under the pointer. */
  targetAt(x: number, y: number, now: number, radius: number): Target | undefined {
    const { traces, arrows, requests, lanes } = this.view;
    let [best, least] = [undefined as Mark | undefined, radius];
    for (const mark of x < this.gutter - EDGE_PX ? [] : [...traces, ...arrows, ...requests]) {
      const down = Math.abs(this.y(mark.lane) - y);
      if (mark.cue > now || down > least) continue;
      const distance = Math.hypot(this.x(mark.time) - x, down) + handicapOf(mark);
      if (distance < least) [best, least] = [mark, distance];
    }
    return best ?? lanes[Math.floor((y - EDGE_PX) / this.laneHeight)];
  }
}

/** Of marks that lie together, a trace is taken first, then a read, a listing and any other request. */
function handicapOf(mark: Mark): number {
  if (mark.kind === 'arrow') return mark.how === 'seen' ? 2 : 3;
  return mark.kind === 'trace' ? 0 : 4;
}

export function laneOf(target: Target): SceneLane {
  return target.kind === 'lane' ? target : target.lane;
}
