import { useMemo, useState } from 'preact/hooks';
import { laneOf, type Target } from './layout.js';
import { type Mark, marksOf, type SceneLane, type View } from './scene.js';

interface Selection {
  selected: Target | undefined;
  select(target: Target | undefined): void;
  /** Returns whether it took the key. */
  onKeyDown(event: KeyboardEvent): boolean;
}

/** The mark or lane whose details are shown without a mouse. It lapses when it leaves the view. */
export function useSelection(view: View, now: number, follow: (lane: SceneLane) => void): Selection {
  const [chosen, select] = useState<Target>();
  const marks = useMemo(
    () => [...view.traces.filter(({ time }) => time < view.scale.span.from), ...marksOf(view)],
    [view],
  );
  const isShown = (target: Target): boolean =>
    target.kind === 'lane' ? view.lanes.includes(target) : target.cue <= now && marks.includes(target);
  const selected = chosen && isShown(chosen) ? chosen : undefined;

  /** From a lane, the way leads to its own first or last mark. */
  const markAt = (by: 1 | -1): Mark | undefined => {
    const shown = marks.filter(({ cue }) => cue <= now);
    if (selected && selected.kind !== 'lane') return shown[shown.indexOf(selected) + by];
    return shown.filter(({ lane }) => lane === (selected ?? lane)).at(by > 0 ? 0 : -1);
  };
  const laneAt = (by: 1 | -1): SceneLane | undefined =>
    selected ? view.lanes[view.lanes.indexOf(laneOf(selected)) + by] : view.lanes.at(by > 0 ? 0 : -1);

  const actions: Record<string, () => void> = {
    ArrowRight: () => select(markAt(1) ?? selected),
    ArrowLeft: () => select(markAt(-1) ?? selected),
    ArrowDown: () => select(laneAt(1) ?? selected),
    ArrowUp: () => select(laneAt(-1) ?? selected),
    Enter: () => selected && follow(laneOf(selected)),
    Escape: () => select(undefined),
  };
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (!action) return false;
    event.preventDefault();
    action();
    return true;
  };
  return { selected, select, onKeyDown };
}
