import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { counted, formatSpan } from '../../model/wording.js';
import { formatDateTime, originInWords } from '../format.js';
import { overrunInWords } from '../run-life.js';
import { type Layout, laneOf, type Target } from './layout.js';
import type { SceneTrace } from './scene.js';
import { nameOfTrace } from './steps.js';

const OFFSET_PX = 14;

interface TooltipProps {
  target: Target;
  layout: Layout;
  /** Without it, the tooltip stands at its target. */
  pointer?: { x: number; y: number };
  /** Its buttons. */
  children?: ComponentChildren;
}

export function takersInWords({ seen, exposed }: SceneTrace): string {
  return `Read by ${counted(seen, 'actor')} in all, listed by ${exposed}`;
}

/** A tooltip's heading, which is untrusted text, followed by the lines that describe it. */
function linesOf(target: Target): [string, ...(string | false | undefined)[]] {
  switch (target.kind) {
    case 'trace': {
      const { entry, lane, at, unclaimed } = target;
      return [
        entry ? `${entry.path}${entry.text ? `: ${entry.text}` : ''}` : nameOfTrace(target),
        `Left by ${lane.id} at ${formatDateTime(at)}${unclaimed ? ', without a claim' : ''}`,
        entry && originInWords(entry),
        takersInWords(target),
        entry && `${entry.op} · ${entry.source}:${entry.line}`,
      ];
    }
    case 'arrow': {
      const { trace, lane, how, time, inherited } = target;
      return [
        nameOfTrace(trace),
        `${how === 'seen' ? 'Read' : 'Listed'} by ${lane.id}, ${formatSpan(time - trace.time)} after ${trace.lane.id} left it`,
        inherited && 'Its author had already ended',
      ];
    }
    case 'request': {
      const { path, op, outcome, lane, at, source, line } = target;
      return [path, `${op} by ${lane.id} at ${formatDateTime(at)}: ${outcome}`, `${source}:${line}`];
    }
    case 'lane': {
      const { id, traces, seen, exposed, endedAt, stoppedAt } = target;
      return [
        id,
        `Left ${counted(traces, 'trace')}, read ${seen} and listed ${exposed}`,
        stoppedAt && `Stopped at ${formatDateTime(stoppedAt)}`,
        endedAt && `Ended at ${formatDateTime(endedAt)}`,
        overrunInWords(target, target.lastAt),
      ];
    }
  }
}

/** A tooltip opens towards the side that has more room. On a narrow plot it takes the whole width. */
function sideOf({ isNarrow, width }: Layout, x: number): { left: string } | { right: string } {
  if (isNarrow) return { left: '0' };
  return x > width / 2 ? { right: `${width - x + OFFSET_PX}px` } : { left: `${x + OFFSET_PX}px` };
}

export function Tooltip({ target, layout, pointer, children }: TooltipProps): VNode {
  const [heading, ...lines] = linesOf(target);
  const x = pointer?.x ?? (target.kind === 'lane' ? layout.gutter : layout.x(target.time));
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!pointer) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [target]);
  return (
    <div ref={ref} class="tip" style={{ ...sideOf(layout, x), top: `${pointer?.y ?? layout.y(laneOf(target))}px` }}>
      <bdi class="logged">{heading}</bdi>
      {lines.map((line) => line && <p key={line}>{line}</p>)}
      {children && <div class="tip-actions">{children}</div>}
    </div>
  );
}
