import type { ReactElement } from 'react';
import { boxesOf, fitText, placeFlags, rectPath, type Scale, xOf } from './geometry';
import { Bars, fillOf, trianglePath } from './paint';
import { overlaps } from './range';
import { type Layout, MARKER_LINE, type Row } from './rows';
import { type CallSegment, isFailure, type Tracks } from './tracks';

type Props = { tracks: Tracks; layout: Layout; scale: Scale; height: number; patterns: string };

const NARROW_TITLES: Partial<Record<Row['kind'], string>> = { counts: 'Pods', calls: 'Calls' };

function Markers({ row, scale, height }: { row: Row; scale: Scale; height: number }): ReactElement {
  const shown = row.points.filter(({ at }) => at >= scale.range.from && at <= scale.range.to);
  const lines = Array.from({ length: Math.floor(row.height / MARKER_LINE) }, (_, line) => ({
    y: row.top + 10 + line * MARKER_LINE,
    flags: [] as { x: number; text: string }[],
  }));
  // A marker keeps its line while the chart pans.
  const skipped = row.points.findIndex(({ at }) => at >= scale.range.from);
  shown.forEach(({ at, label }, index) => {
    lines[(skipped + index) % lines.length]?.flags.push({ x: xOf(scale, at), text: label });
  });
  const each = (path: (x: number, y: number) => string): string =>
    lines.flatMap(({ y, flags }) => [...new Set(flags.map(({ x }) => path(Math.round(x) + 0.5, y)))]).join('');
  return (
    <g>
      {/* Past a dozen, the rules would hide what they are there to line up. */}
      <path d={each((x, y) => `M${x} ${y}V${shown.length > 12 ? row.top + row.height : height}`)} className="tl-rule" />
      <path d={each(trianglePath)} className="tl-marker" />
      {lines.flatMap(({ y, flags }) =>
        placeFlags(flags, scale.left, scale.right).map(({ x, text, anchor }) => (
          <text key={`${y} ${x}`} x={x} y={y} textAnchor={anchor} className="tl-flag tl-marker-text">
            {text}
          </text>
        )),
      )}
    </g>
  );
}

function Calls(props: { calls: CallSegment[]; row: Row; scale: Scale; patterns: string }): ReactElement {
  const { row, scale } = props;
  const calls = props.calls.filter((call) => overlaps(call, scale.range));
  const peak = calls.reduce((most, { perSecond }) => Math.max(most, perSecond), 0);
  const floor = row.top + row.height - 5;
  let passed = '';
  let failed = '';
  for (const call of calls.filter(({ perSecond }) => perSecond > 0)) {
    const x = xOf(scale, call.start);
    const width = Math.max(xOf(scale, call.end) - x - 1, 1);
    const tall = Math.max((call.perSecond / peak) * (row.height - 9), 2);
    passed += rectPath(x, floor - tall, width, tall);
    const lost = Math.max(tall * call.failedShare, 5);
    if (call.failedShare > 0) failed += rectPath(x, floor - lost, Math.max(width, 3), lost);
  }
  return (
    <g>
      <path d={passed} fill={fillOf('calls', props.patterns)} />
      <path d={failed} fill={fillOf('down', props.patterns)} />
      <text x={8} y={row.top + row.height / 2 + 8} className="tl-note">
        {peak > 0 && `peak ${Number(peak.toPrecision(2))}/s`}
      </text>
    </g>
  );
}

function CountLabels({ tracks, row, scale }: { tracks: Tracks; row: Row; scale: Scale }): ReactElement[] {
  return tracks.counts.flatMap((segment) => {
    if (segment.ready === undefined || !overlaps(segment, scale.range)) return [];
    const x = xOf(scale, segment.start);
    const room = xOf(scale, segment.end) - x - 2;
    const text = [segment.label, `${segment.ready}/${segment.serving}`].find((words) => fitText(words, room) === words);
    return text === undefined ? (
      []
    ) : (
      <text key={segment.start} x={x + 3} y={row.top + 7} className="tl-count">
        {text}
      </text>
    );
  });
}

/** A tint down the whole chart wherever calls could fail, so that the eye finds the pods at fault. */
export function FailureBands({ tracks, layout, scale, height }: Props): ReactElement[] {
  const top = layout.head[1]?.top ?? 0;
  const boxes = boxesOf(
    tracks.availability.filter(({ tone }) => isFailure(tone)),
    scale,
  );
  return (['degraded', 'down'] as const).map((tone) => (
    <path
      key={tone}
      className={`tl-band-${tone}`}
      d={boxes.map((box) => (box.tone === tone ? rectPath(box.x, top, box.width, height - top) : '')).join('')}
    />
  ));
}

export function HeadLayer({ tracks, layout, scale, height, patterns }: Props): ReactElement {
  const drawing = (row: Row): ReactElement => {
    if (row.kind === 'markers') return <Markers row={row} scale={scale} height={height} />;
    if (row.kind === 'calls') return <Calls calls={tracks.calls} row={row} scale={scale} patterns={patterns} />;
    const counts = row.kind === 'counts';
    const segments = counts ? tracks.counts.filter(({ tone }) => tone === 'unobserved') : tracks.availability;
    const bar = { key: row.key, y: row.top + 4, height: row.height - 9, segments };
    return (
      <>
        <Bars bars={[bar]} scale={scale} patterns={patterns} />
        {counts && <CountLabels tracks={tracks} row={row} scale={scale} />}
      </>
    );
  };
  return (
    <g>
      {layout.head.map((row) => (
        <g key={row.key} data-row={row.kind}>
          <text x={8} y={row.top + row.height / 2 - (row.kind === 'calls' ? 6 : 0)} className="tl-title">
            {(scale.left < 120 && NARROW_TITLES[row.kind]) || row.title}
          </text>
          {drawing(row)}
        </g>
      ))}
    </g>
  );
}
