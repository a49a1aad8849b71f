import { type ReactNode, useMemo } from 'react';
import { count } from '@/lib/text';
import type { Timeline } from '@/lib/wire/timeline';
import { Chart } from '../timeline/chart';
import { clamp, type Range } from '../timeline/range';
import { COMPACT, layOut, layOutWithin, podsIn } from '../timeline/rows';
import { tracksOf } from '../timeline/tracks';
import { useSize } from '../ui/use-size';

/** The least and most that the chart is enlarged, per 1,080 pixels of screen height. */
const MAGNIFY = { least: 1.4, most: 2.2 };
const LEAST_WIDTH = 600;
const NOTE_HEIGHT = 16;

/** The timeline, as large as its box allows. Nobody can scroll here, so pods that do not fit are counted instead. */
export function WallChart({ timeline, range, now }: { timeline: Timeline; range: Range; now: number }): ReactNode {
  const [measure, box] = useSize();
  // The API server's counts come too seldom to follow a rollout by, and the pods need the room.
  const tracks = useMemo(() => ({ ...tracksOf(timeline, now), calls: [] }), [timeline, now]);
  const pods = podsIn(tracks, range);

  const screen = box.height > 0 ? window.innerHeight / 1080 : 1;
  const fitting = box.height / (layOut(tracks, pods, COMPACT).height + NOTE_HEIGHT + 1);
  const factor = Math.min(clamp(fitting, MAGNIFY.least * screen, MAGNIFY.most * screen), box.width / LEAST_WIDTH);
  const layout = layOutWithin(tracks, pods, box.height / (factor || 1) - NOTE_HEIGHT);
  const left = pods.length - layout.pods.length;
  return (
    <div ref={measure} className="relative min-h-0 flex-1 overflow-hidden">
      {factor > 0 && (
        <div className="absolute origin-top-left" style={{ scale: factor }}>
          <Chart
            {...{ tracks, layout, range, now }}
            width={Math.floor(box.width / factor)}
            height={layout.height}
            scroll={0}
          />
          {left > 0 && <p className="pl-2 text-[11px] text-muted leading-3">and {count(left, 'more pod')}</p>}
        </div>
      )}
    </div>
  );
}
