import { useState } from 'preact/hooks';
import { SECOND_MS } from '../model/time.js';

// A page loads its content after the browser has given up on restoring the scroll position, so that is done here.

const MAX_PLACES = 100;
/** How long a page may take to grow back to its old height. */
const RESTORE_MS = 10 * SECOND_MS;
const USER_EVENTS = ['wheel', 'pointerdown', 'keydown'];

/** Where the analyst was on a page, beyond what its URL says. */
interface Place {
  scroll: number;
  kept: Map<string, unknown>;
}

const places = new Map<string, Place>();
let entryCount = 0;

/** The id of the current entry of the browser's history. */
export function currentEntry(): string {
  if (typeof history.state !== 'string') history.replaceState(`${performance.timeOrigin}-${++entryCount}`, '');
  return history.state;
}

function currentPlace(): Place {
  const entry = currentEntry();
  const place = places.get(entry) ?? { scroll: 0, kept: new Map() };
  places.delete(entry);
  places.set(entry, place);
  for (const old of [...places.keys()].slice(0, -MAX_PLACES)) places.delete(old);
  return place;
}

/** Goes to a page as it was left in an earlier entry of the history. */
export function returnTo(entry: string, href: string): void {
  history.pushState(entry, '', href);
  dispatchEvent(new Event('hashchange'));
}

/** Like useState, but Back and Forward bring the value back. It starts afresh whenever `scope` changes. */
export function useKept<Value>(name: string, scope: string, initial: Value): [Value, (value: Value) => void] {
  const [, redraw] = useState({});
  const { kept } = currentPlace();
  const known = kept.get(name) as { scope: string; value: Value } | undefined;
  if (known?.scope !== scope) kept.delete(name);
  const keep = (value: Value): void => {
    kept.set(name, { scope, value });
    redraw({});
  };
  return [known?.scope === scope ? known.value : initial, keep];
}

/** Scrolls to `top` each time that the page grows, until the analyst takes over. Returns a function that stops it. */
function holdScroll(top: number, onEnd: () => void): () => void {
  const observer = new ResizeObserver(() => scrollTo(0, top));
  const stop = (): void => {
    observer.disconnect();
    clearTimeout(timer);
    for (const name of USER_EVENTS) removeEventListener(name, takeOver);
    onEnd();
  };
  const takeOver = (): void => {
    stop();
    currentPlace().scroll = scrollY;
  };
  const timer = setTimeout(takeOver, RESTORE_MS);
  observer.observe(document.body);
  for (const name of USER_EVENTS) addEventListener(name, takeOver, { passive: true });
  return stop;
}

/** Opens each new page at its top, and each earlier one where it was left. */
export function keepScrollPositions(): void {
  history.scrollRestoration = 'manual';
  let entry = currentEntry();
  let stopHolding: (() => void) | undefined;
  addEventListener('scroll', () => {
    if (!stopHolding && entry === currentEntry()) currentPlace().scroll = scrollY;
  });
  addEventListener('hashchange', () => {
    if (entry === currentEntry()) return;
    entry = currentEntry();
    stopHolding?.();
    const { scroll } = currentPlace();
    if (scroll === 0) return scrollTo(0, 0);
    stopHolding = holdScroll(scroll, () => {
      stopHolding = undefined;
    });
  });
}
