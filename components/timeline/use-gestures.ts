import {
  type DOMAttributes,
  type PointerEvent,
  type RefObject,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { type Scale, timeOf } from './geometry';
import { clamp, pan, type Range, spanOf, zoom } from './range';

/** A press that moves less than this is a tap. */
const SLOP_PX = 4;
const WHEEL_LINE_PX = 16;

interface Gestures {
  ref: RefObject<HTMLDivElement | null>;
  handlers: DOMAttributes<HTMLDivElement>;
  /** The stretch that a drag with Shift has swept so far. */
  selection?: Range;
}

type Spot = { x: number; y: number };
type Drag = { x: number; scale: Scale; selects: boolean; moved: boolean };

/** Drag pans, Shift-drag selects, and the wheel zooms only with Ctrl or ⌘: a plain wheel belongs to the page. */
export function useGestures(scale: Scale, show: (range: Range) => void, point: (spot?: Spot) => void): Gestures {
  const ref = useRef<HTMLDivElement>(null);
  const drag = useRef<Drag>(undefined);
  const [selection, setSelection] = useState<Range>();
  // Several wheel events can arrive between two renders, and each must build on the one before.
  const newest = useRef(scale);
  useLayoutEffect(() => {
    newest.current = scale;
  }, [scale]);

  const spotOf = (event: { clientX: number; clientY: number }): Spot => {
    const { left = 0, top = 0 } = ref.current?.getBoundingClientRect() ?? {};
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const timeAt = (at: Scale, x: number): number => timeOf(at, clamp(x, at.left, at.right));

  const onWheel = useEffectEvent((event: WheelEvent) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
    const zooms = event.ctrlKey || event.metaKey;
    if (!zooms && !event.shiftKey && Math.abs(event.deltaX) <= 2 * Math.abs(event.deltaY)) return;
    event.preventDefault();
    const at = newest.current;
    const range = zooms
      ? zoom(at.range, Math.exp(clamp(event.deltaY * unit, -50, 50) / 100), timeAt(at, spotOf(event).x))
      : pan(at.range, ((event.deltaX || event.deltaY) * unit * spanOf(at.range)) / (at.right - at.left));
    newest.current = { ...at, range };
    show(range);
  });
  useEffect(() => {
    // React listens to the wheel passively, and so could not keep the browser from zooming the page.
    const element = ref.current;
    const listener = (event: WheelEvent): void => onWheel(event);
    element?.addEventListener('wheel', listener, { passive: false });
    return () => element?.removeEventListener('wheel', listener);
  }, []);

  const release = (): void => {
    drag.current = undefined;
    setSelection(undefined);
  };
  const handlers: Gestures['handlers'] = {
    onPointerDown(event: PointerEvent<HTMLDivElement>) {
      if (event.button !== 0 || !event.isPrimary) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { x: spotOf(event).x, scale, selects: event.shiftKey, moved: false };
    },
    onPointerMove(event) {
      const spot = spotOf(event);
      const held = drag.current;
      if (!held) return point(spot);
      held.moved ||= Math.abs(spot.x - held.x) > SLOP_PX;
      if (!held.moved || !event.isPrimary) return;
      point(undefined);
      if (!held.selects) return show(pan(held.scale.range, timeOf(held.scale, held.x) - timeOf(held.scale, spot.x)));
      const [from, to] = [Math.min(held.x, spot.x), Math.max(held.x, spot.x)];
      setSelection({ from: timeAt(held.scale, from), to: timeAt(held.scale, to) });
    },
    onPointerUp(event) {
      if (selection) show(selection);
      else if (!drag.current?.moved) point(spotOf(event));
      release();
    },
    onPointerCancel: release,
    onPointerLeave(event) {
      // A finger leaves as it lifts, and what it tapped should stay to be read.
      if (event.pointerType === 'mouse') point(undefined);
    },
    onDoubleClick: (event) => show(zoom(scale.range, 1 / 4, timeAt(scale, spotOf(event).x))),
  };
  return { ref, handlers, selection };
}
