import type { ReactElement } from 'react';
import { boxesOf, captionsOf, rectPath, type Scale, xOf } from './geometry';
import { overlaps } from './range';
import type { Segment, Tone } from './tracks';

/** Bottom to top: a widened failure must cover its neighbours. */
const TONES: Tone[] = [
  'unobserved',
  'inactive',
  'unknown',
  'starting',
  'terminating',
  'idle',
  'calls',
  'ready',
  'serving',
  'degraded',
  'down',
];

/** These have a pattern as well as a colour, and no two the same. */
const HATCHES = {
  down: { angle: 45, period: 8, stripe: 4 },
  degraded: { angle: -45, period: 8, stripe: 4 },
  unknown: { angle: 90, period: 4, stripe: 1 },
  terminating: { angle: 0, period: 4, stripe: 1 },
  unobserved: { angle: 45, period: 5, stripe: 1 },
};

export function fillOf(tone: Tone, patterns: string): string {
  return tone in HATCHES ? `url(#${patterns}-${tone})` : `var(--tl-${tone})`;
}

export function Patterns({ id }: { id: string }): ReactElement {
  return (
    <defs>
      {Object.entries(HATCHES).map(([tone, { angle, period, stripe }]) => (
        <pattern
          key={tone}
          id={`${id}-${tone}`}
          width={period}
          height={period}
          patternUnits="userSpaceOnUse"
          patternTransform={`rotate(${angle})`}
        >
          <rect width={period} height={period} fill={`var(--tl-${tone})`} />
          <rect width={stripe} height={period} fill={`var(--tl-${tone}-hatch)`} />
        </pattern>
      ))}
    </defs>
  );
}

export type Bar = { key: string; y: number; height: number; segments: Segment[] };

/** A bracket over the time in which a segment may really have begun, below the bar's words. */
function slackPath({ start, startSlackMs = 0 }: Segment, bar: Bar, scale: Scale): string {
  const x = xOf(scale, start - startSlackMs);
  const width = xOf(scale, start) - x;
  return width < 4 ? '' : `M${x.toFixed(1)} ${bar.y + bar.height - 3}v6m0 -3h${width.toFixed(1)}`;
}

/** All bars of one tone are one path, so the cost of a frame hardly grows with the number of pods. */
export function Bars({ bars, scale, patterns }: { bars: Bar[]; scale: Scale; patterns: string }): ReactElement {
  const measured: Partial<Record<Tone, string>> = {};
  const reported: Partial<Record<Tone, string>> = {};
  const labels: ReactElement[] = [];
  let rotation = '';
  let slack = '';
  for (const bar of bars) {
    const boxes = boxesOf(bar.segments, scale);
    for (const box of boxes) {
      const paths = box.reported ? reported : measured;
      // A hairline between wide boxes shows where one state of the same colour gives way to the next.
      const width = box.width > 6 && box.tone === 'starting' ? box.width - 1 : box.width;
      paths[box.tone] = (paths[box.tone] ?? '') + rectPath(box.x, bar.y, width, bar.height);
    }
    for (const { x, text, tone, reported } of captionsOf(boxes)) {
      labels.push(
        <text key={labels.length} x={x} y={bar.y + bar.height / 2} className={`tl-on-${reported ? 'reported' : tone}`}>
          {text}
        </text>,
      );
    }
    for (const [index, segment] of bar.segments.entries()) {
      if (!overlaps({ start: segment.start - (segment.startSlackMs ?? 0), end: segment.end }, scale.range)) continue;
      if (segment.tone !== bar.segments[index - 1]?.tone) slack += slackPath(segment, bar, scale);
      if (!segment.inRotation) continue;
      const x = xOf(scale, segment.start);
      rotation += rectPath(x, bar.y + bar.height - 1, xOf(scale, segment.end) - x, 2.5);
    }
  }
  return (
    <g>
      {TONES.map(
        (tone) =>
          reported[tone] && (
            <path key={tone} d={reported[tone]} fill={fillOf(tone, patterns)} className="tl-reported" />
          ),
      )}
      {TONES.map(
        (tone) =>
          measured[tone] && <path key={tone} data-tone={tone} d={measured[tone]} fill={fillOf(tone, patterns)} />,
      )}
      <path d={rotation} className="tl-rotation" />
      <path d={slack} className="tl-slack" />
      {labels}
    </g>
  );
}

export function diamondPath(x: number, y: number, radius: number): string {
  return `M${x.toFixed(1)} ${y - radius}l${radius} ${radius}l${-radius} ${radius}l${-radius} ${-radius}z`;
}

export function trianglePath(x: number, y: number): string {
  return `M${(x - 4.5).toFixed(1)} ${y - 4}h9l-4.5 8z`;
}

export function crossPath(x: number, y: number): string {
  return `M${(x - 3.5).toFixed(1)} ${y - 3.5}l7 7m0 -7l-7 7`;
}
