import { overlaps, type Range } from './range';
import { isFailure, type Pod, type Point, type Segment, type Tracks } from './tracks';

/** Where a pod's parts lie within its row, in pixels. */
export type Density = { height: number; says: number; does: number; bar: number; roomy: boolean };
export const ROOMY: Density = { height: 58, says: 16, does: 36, bar: 17, roomy: true };
export const COMPACT: Density = { height: 34, says: 3, does: 18, bar: 13, roomy: false };

export const AXIS_HEIGHT = 22;
export const MARKER_LINE = 15;
const GROUP_HEIGHT = 22;

export type Row = {
  key: string;
  kind: 'markers' | 'availability' | 'counts' | 'calls' | 'pod';
  title: string;
  /** From the top of the chart, before the pods are scrolled. */
  top: number;
  height: number;
  tracks: { name?: string; segments: Segment[] }[];
  points: Point[];
  pod?: Pod;
};

export type Group = { title: string; top: number; height: number; pods: number };

export type Layout = {
  /** The rows that stay in place above the pods. */
  head: Row[];
  pods: (Row & { pod: Pod })[];
  groups: Group[];
  density: Density;
  headHeight: number;
  height: number;
};

export function podsIn(tracks: Tracks, range: Range): Pod[] {
  return tracks.pods.filter((pod) => overlaps(pod, range));
}

export function layOut(tracks: Tracks, pods: Pod[], density: Density): Layout {
  let top = AXIS_HEIGHT;
  const take = (height: number): { top: number; height: number } => {
    top += height;
    return { top: top - height, height };
  };
  const headRow = (kind: Row['kind'], title: string, height: number, segments: Segment[]): Row => ({
    key: kind,
    kind,
    title,
    ...take(height),
    tracks: [{ segments }],
    points: [],
  });
  const markerLines = Math.min(Math.max(tracks.markers.length, 1), 3);
  const head = [
    { ...headRow('markers', 'Changes', markerLines * MARKER_LINE + 6, []), points: tracks.markers },
    headRow('availability', 'Availability', 34, tracks.availability),
    headRow('counts', 'Ready / serving', 54, tracks.counts),
  ];
  if (tracks.calls.length > 0) head.push(headRow('calls', 'API server calls', 38, tracks.calls));

  const headHeight = top;
  const groups: Group[] = [];
  const rows = pods.map((pod): Layout['pods'][number] => {
    const group = groups.at(-1);
    if (group?.title === pod.group) group.pods += 1;
    else groups.push({ title: pod.group, ...take(GROUP_HEIGHT), pods: 1 });
    return {
      key: `pod ${pod.key}`,
      kind: 'pod',
      title: pod.name,
      ...take(density.height),
      tracks: [
        { name: 'says', segments: pod.says },
        { name: 'does', segments: pod.does },
      ],
      points: pod.milestones,
      pod,
    };
  });
  return { head, pods: rows, groups, density, headHeight, height: top + 4 };
}

/** For a screen that cannot scroll: as many pods as fit, those that failed first and then the newest. */
export function layOutWithin(tracks: Tracks, pods: Pod[], height: number): Layout {
  const roomy = layOut(tracks, pods, ROOMY);
  if (roomy.height <= height) return roomy;
  const failed = (pod: Pod): number => Number(pod.does.some(({ tone }) => isFailure(tone)));
  const ranked = pods.toSorted((a, b) => failed(b) - failed(a) || b.end - a.end || b.start - a.start);
  for (let room = Math.floor((height - roomy.headHeight) / COMPACT.height); ; room -= 1) {
    const kept = new Set(ranked.slice(0, Math.max(room, 0)));
    const layout = layOut(
      tracks,
      pods.filter((pod) => kept.has(pod)),
      COMPACT,
    );
    if (layout.height <= height || room <= 0) return layout;
  }
}

/** Those of `items` that show between the head and the bottom of a chart `height` tall. */
export function inSight<Item extends { top: number; height: number }>(
  items: Item[],
  layout: Layout,
  scroll: number,
  height: number,
): Item[] {
  return items.filter((item) => item.top + item.height - scroll > layout.headHeight && item.top - scroll < height);
}

export function rowAt(layout: Layout, y: number, scroll: number): Row | undefined {
  const [rows, offset] = y < layout.headHeight ? [layout.head, y] : [layout.pods, y + scroll];
  return rows.find((row) => offset >= row.top && offset < row.top + row.height);
}
