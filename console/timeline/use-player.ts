import { useEffect, useRef, useState } from 'preact/hooks';
import { toIso } from '../../model/time.js';
import { setQuery } from '../route.js';
import type { Scale } from './scale.js';

/** How long playing the whole axis takes. The playhead moves at a constant speed, so folded gaps pass quickly. */
const PLAY_MS = 40_000;
/** Browsers limit how often the URL may change, so it is updated only after the player has stood still this long. */
const URL_DEBOUNCE_MS = 200;

export interface Player {
  /** The time of the playhead, or Infinity while the whole timeline is shown. */
  now: number;
  isPlaying: boolean;
  speed: number;
  setSpeed(speed: number): void;
  seek(time: number): void;
  toggle(): void;
}

/** The player's state. `linked` is the time in the URL, which follows the playhead. */
export function usePlayer(scale: Scale, linked: number | undefined): Player {
  const [now, setNow] = useState(linked ?? Number.POSITIVE_INFINITY);
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const written = useRef(linked);

  useEffect(() => {
    if (linked === written.current) return;
    written.current = linked;
    setPlaying(false);
    setNow(linked ?? Number.POSITIVE_INFINITY);
  }, [linked]);

  useEffect(() => {
    const moment = Number.isFinite(now) ? Math.floor(now) : undefined;
    if (isPlaying || moment === written.current) return;
    const timer = setTimeout(() => {
      written.current = moment;
      setQuery({ t: moment === undefined ? undefined : toIso(moment) });
    }, URL_DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [now, isPlaying]);

  // `now` is only the starting point of playback, so it is not a dependency.
  useEffect(() => {
    if (!isPlaying) return;
    const [from, startedAt] = [now >= scale.span.to ? 0 : scale.positionOf(now), performance.now()];
    let frame = requestAnimationFrame(function advance() {
      const position = from + ((performance.now() - startedAt) * speed) / PLAY_MS;
      setNow(position < 1 ? scale.timeAt(position) : Number.POSITIVE_INFINITY);
      if (position < 1) frame = requestAnimationFrame(advance);
      else setPlaying(false);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying, speed, scale]);

  const seek = (time: number): void => {
    setPlaying(false);
    setNow(time);
  };
  return { now, isPlaying, speed, setSpeed, seek, toggle: () => setPlaying(!isPlaying) };
}
