'use client';
import { memo, type ReactElement, type ReactNode, useId, useMemo } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, usePlotArea, useXAxisDomain, XAxis, YAxis } from 'recharts';
import { DAY, HOUR, MINUTE, SECOND } from '@/lib/text';
import { wallClock, zoneName } from '../time/format';
import { type TimeFormat, useTime } from '../time/use-time';
import { countSteps } from './count-steps';
import { type Scale, xOf } from './geometry';
import { FailureBands, HeadLayer } from './head-layer';
import { Patterns } from './paint';
import { PodsLayer } from './pods-layer';
import { type Range, spanOf, surroundings, ticks } from './range';
import { AXIS_HEIGHT, type Layout } from './rows';
import type { Tracks } from './tracks';
import './timeline.css';

type Content = { tracks: Tracks; layout: Layout; now: number; height: number; scroll: number };

export function scaleFor(range: Range, width: number): Scale {
  return { range, left: width < 560 ? 96 : Math.min(Math.round(width / 4.4), 260), right: width - 8 };
}

function tickLabel(time: number, step: number, format: TimeFormat): string {
  if (step >= DAY || (step >= HOUR && format.clock(time, 'minute') === '00:00')) return format.date(time).slice(5);
  if (step >= MINUTE) return format.clock(time, 'minute');
  return format.clock(time, step >= SECOND ? 'second' : 'ms');
}

/** What recharts has no series for, placed by its axis and plot area. */
const Layers = memo(function Layers({ patterns, ...content }: Content & { patterns: string }): ReactNode {
  const [from, to] = useXAxisDomain() ?? [];
  const plot = usePlotArea();
  if (typeof from !== 'number' || typeof to !== 'number' || !plot) return null;
  const props = { ...content, patterns, scale: { range: { from, to }, left: plot.x, right: plot.x + plot.width } };
  const { now, height } = content;
  return (
    <g>
      <FailureBands {...props} />
      <HeadLayer {...props} />
      <PodsLayer {...props} />
      {now > from && now < to && <path d={`M${xOf(props.scale, now)} ${AXIS_HEIGHT}V${height}`} className="tl-now" />}
    </g>
  );
});

const SERIES = { type: 'stepAfter', isAnimationActive: false, dot: false, activeDot: false } as const;

const COUNT_SERIES = (
  <>
    <Area {...SERIES} dataKey="serving" stroke="var(--color-ok-fill)" fill="var(--tl-serving)" fillOpacity={0.55} />
    <Line {...SERIES} dataKey="ready" stroke="var(--color-accent)" strokeWidth={1.5} />
  </>
);

/** The picture alone. It takes no input, and what it shows is put into words elsewhere. */
export const Chart = memo(function Chart({
  range,
  width,
  ...content
}: Content & { range: Range; width: number }): ReactElement {
  const { tracks, layout, height } = content;
  const format = useTime();
  const patterns = useId();
  const { left, right } = scaleFor(range, width);
  const margin = useMemo(() => ({ top: 0, bottom: 0, left, right: width - right }), [left, right, width]);

  const { from, to } = surroundings(range);
  const steps = useMemo(() => countSteps(tracks.counts, { from, to }), [tracks, from, to]);
  const counts = useMemo(() => {
    const most = steps.reduce((peak, { ready, serving }) => Math.max(peak, ready ?? 0, serving ?? 0), 1);
    const { top = 0, height: tall = 0 } = layout.head.find(({ kind }) => kind === 'counts') ?? {};
    return { domain: [0, most], padding: { top: top + 16 - AXIS_HEIGHT, bottom: height - top - tall + 5 } };
  }, [steps, layout, height]);

  const moment = Math.round(range.from);
  const offset = Date.parse(`${wallClock(moment, format.zone, 'ms')}Z`) - moment;
  const { step, times } = ticks(range, Math.max((right - left) / (spanOf(range) < 15 * SECOND ? 92 : 64), 2), offset);
  const labelled = times.filter((time) => xOf({ range, left, right }, time) < width - (step < SECOND ? 40 : 28));

  return (
    <div aria-hidden className="tl">
      <ComposedChart width={width} height={height} data={steps} margin={margin} accessibilityLayer={false}>
        <Patterns id={patterns} />
        <CartesianGrid
          horizontal={false}
          verticalValues={times}
          syncWithTicks
          stroke="var(--color-line)"
          strokeOpacity={0.6}
        />
        <XAxis
          dataKey="time"
          type="number"
          orientation="top"
          height={AXIS_HEIGHT}
          domain={[range.from, range.to]}
          allowDataOverflow
          ticks={labelled}
          interval={0}
          tickSize={3}
          stroke="var(--color-line-strong)"
          tick={({ x, payload }) => (
            <text x={x} y={10} textAnchor="middle" className="tl-tick">
              {tickLabel(payload.value, step, format)}
            </text>
          )}
        />
        <YAxis hide type="number" {...counts} />
        {COUNT_SERIES}
        {width >= 560 && (
          <text x={8} y={10} className="tl-note">
            {format.date(moment)} {zoneName(moment, format.zone)}
          </text>
        )}
        <Layers {...content} patterns={patterns} />
      </ComposedChart>
    </div>
  );
});
