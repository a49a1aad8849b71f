import { memo, type ReactElement } from 'react';
import { count } from '@/lib/text';
import { fitText, placeFlags, type Scale, xOf } from './geometry';
import { type Bar, Bars, crossPath, diamondPath } from './paint';
import { inSight, type Layout } from './rows';
import type { MilestoneKind } from './tracks';

type View = { layout: Layout; scroll: number; height: number };

/** The bars already name the others. */
const NAMED = new Set<MilestoneKind>(['scheduled', 'initialized', 'containersReady', 'ready', 'restart', 'gone']);

/** Nothing here moves with the time axis, so panning does not draw it again. */
const Names = memo(function Names({ layout, scroll, height, left, right }: View & Omit<Scale, 'range'>): ReactElement {
  const { roomy, says, does, bar } = layout.density;
  const room = (left - 46) * 0.95;
  return (
    <g>
      {inSight(layout.groups, layout, scroll, height).map((group) => (
        <g key={group.top}>
          <rect y={group.top + 2} width={right} height={group.height - 3} className="tl-group" />
          <text x={8} y={group.top + group.height / 2 + 1} className="tl-title">
            {group.title}
            <tspan className="tl-note" dx={8}>
              {count(group.pods, 'pod')}
            </tspan>
          </text>
        </g>
      ))}
      {inSight(layout.pods, layout, scroll, height).map(({ key, top, pod }) => (
        <g key={key} data-pod={pod.name}>
          <text x={8} y={top + says + bar / 2} className="tl-name">
            {fitText(pod.name, room, 'start')}
          </text>
          <text x={8} y={top + does + bar / 2} className="tl-note">
            {pod.node && fitText(`${roomy ? 'on ' : ''}${pod.node}`, room)}
          </text>
          <text x={left - 6} y={top + says + bar / 2} textAnchor="end" className="tl-note">
            says
          </text>
          <text x={left - 6} y={top + does + bar / 2} textAnchor="end" className="tl-note">
            does
          </text>
        </g>
      ))}
    </g>
  );
});

export function PodsLayer({
  layout,
  scroll,
  height,
  scale,
  patterns,
}: View & { scale: Scale; patterns: string }): ReactElement {
  const { roomy, says, does, bar } = layout.density;
  const bars: Bar[] = [];
  const flags: ReactElement[] = [];
  const glyphs = { measured: '', reported: '', restart: '', gone: '' };
  for (const { key, top, pod } of inSight(layout.pods, layout, scroll, height)) {
    bars.push(
      { key: `${key} says`, y: top + says, height: bar, segments: pod.says },
      { key: `${key} does`, y: top + does, height: bar, segments: pod.does },
    );
    const milestones = pod.milestones.filter(
      ({ at, kind }) => NAMED.has(kind) && at >= scale.range.from && at <= scale.range.to,
    );
    const y = roomy ? top + says - 7 : top + says;
    for (const { at, kind, reported } of milestones) {
      const x = xOf(scale, at);
      if (kind === 'restart') glyphs.restart += crossPath(x, y);
      else if (kind === 'gone') glyphs.gone += `M${x.toFixed(1)} ${y - 3}V${top + does + bar}`;
      else glyphs[reported ? 'reported' : 'measured'] += diamondPath(x, y, roomy ? 3.5 : 2.5);
    }
    if (!roomy) continue;
    const named = milestones.map(({ at, label }) => ({ x: xOf(scale, at), text: label }));
    for (const { x, text, anchor } of placeFlags(named, scale.left, scale.right)) {
      flags.push(
        <text key={flags.length} x={x} y={y} textAnchor={anchor} className="tl-flag">
          {text}
        </text>,
      );
    }
  }
  return (
    // A nested svg clips, so that pods slide beneath the head.
    <svg role="presentation" y={layout.headHeight} width="100%" height={Math.max(height - layout.headHeight, 0)}>
      <g transform={`translate(0 ${-layout.headHeight - scroll})`} data-row="pods">
        <Names layout={layout} scroll={scroll} height={height} left={scale.left} right={scale.right} />
        <Bars bars={bars} scale={scale} patterns={patterns} />
        {Object.entries(glyphs).map(([kind, path]) => (
          <path key={kind} d={path} className={`tl-milestone-${kind}`} />
        ))}
        {flags}
      </g>
    </svg>
  );
}
