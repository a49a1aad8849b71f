'use client';
import { Film, Pause, Play, RotateCcw, SkipBack, SkipForward } from 'lucide-react';
import type { ReactNode } from 'react';
import { MINUTE, SECOND } from '@/lib/text';
import type { Chapter } from '@/lib/wire/common';
import { useTime } from '../time/use-time';
import { clamp, spanOf } from '../timeline/range';
import { Button } from '../ui/button';
import { Connect } from './connect';
import { type Player, timesOf, usePlayer } from './playback';
import { useKeys } from './use-keys';

const SPEEDS = [0.25, 0.5, 1, 2, 5, 20, 60, 600];
const KEYS = 'Space plays and pauses. ← → step, [ ] change the chapter, < > the speed.';

/** The chapter on screen, and its neighbours. Away from a rollout's page, the time decides. */
function place({
  recording: { chapters },
  chapter,
  time,
}: Player): Record<'previous' | 'current' | 'next', Chapter | undefined> {
  const begun = chapter ? chapters.indexOf(chapter) : chapters.findLastIndex((each) => timesOf(each).from <= time);
  const last = chapters[begun];
  const inside = last !== undefined && time <= timesOf(last).to;
  return {
    previous: inside ? chapters[begun - 1] : last,
    current: inside ? last : undefined,
    next: chapters[begun + 1],
  };
}

function Scrubber({ player: { recording, chapter, range, time, seek } }: { player: Player }): ReactNode {
  const format = useTime();
  const share = (ms: number): string => `${(100 * ms) / Math.max(spanOf(range), 1)}%`;
  return (
    <div className="flex min-w-56 flex-1 items-center gap-3">
      <div className="relative flex h-8 flex-1 items-center">
        <input
          type="range"
          aria-label="Time in the recording"
          aria-valuetext={format.full(time, 'ms')}
          title={KEYS}
          min={0}
          max={spanOf(range)}
          value={time - range.from}
          onChange={(event) => seek(range.from + event.target.valueAsNumber)}
          className="w-full accent-accent"
        />
        <svg aria-hidden className="pointer-events-none absolute bottom-0 left-2 h-1 w-[calc(100%-1rem)] fill-accent">
          {(chapter ? [] : recording.chapters).map((each) => (
            <rect key={each.rollout} x={share(timesOf(each).from - range.from)} width={2} height={4} />
          ))}
        </svg>
      </div>
      {/* The server does not know the browser's zone. */}
      <time dateTime={new Date(time).toISOString()} suppressHydrationWarning className="font-medium">
        {format.clock(time, 'ms').slice(0, -2)}
      </time>
    </div>
  );
}

function Bar({ player, className }: { player: Player; className: string }): ReactNode {
  const { recording, range, time, playing, speed, setSpeed, toggle, seek, open } = player;
  const { previous, current, next } = place(player);
  const ended = time >= range.to;
  const step = spanOf(range) > 10 * MINUTE ? spanOf(range) / 200 : SECOND;
  const shift = (by: number): void => setSpeed(SPEEDS[clamp(SPEEDS.indexOf(speed) + by, 0, SPEEDS.length - 1)] ?? 1);
  useKeys({
    ' ': toggle,
    ArrowLeft: () => seek(time - step),
    ArrowRight: () => seek(time + step),
    '[': () => previous && open(previous),
    ']': () => next && open(next),
    '<': () => shift(-1),
    '>': () => shift(1),
  });

  return (
    <section aria-label="Player" className="shrink-0 border-b bg-accent-soft text-sm">
      <div className={`${className} flex flex-wrap items-center gap-x-3 gap-y-1 py-1.5`}>
        <strong className="inline-flex items-center gap-1.5 whitespace-nowrap rounded bg-accent px-2 py-1 font-semibold text-surface">
          <Film aria-hidden className="size-4" />
          {recording.demo ? 'Demo recording' : 'Recording'}, not live
        </strong>
        <Button
          variant="primary"
          icon={playing ? Pause : ended ? RotateCcw : Play}
          aria-keyshortcuts="Space"
          title={KEYS}
          onClick={toggle}
          className="w-22"
        >
          {playing ? 'Pause' : ended ? 'Replay' : 'Play'}
        </Button>
        <select
          aria-label="Speed"
          value={speed}
          onChange={(event) => setSpeed(Number(event.target.value))}
          className="field"
        >
          {SPEEDS.map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
        </select>
        <Scrubber player={player} />
        {recording.chapters.length > 0 && (
          <div className="flex min-w-0 max-w-full items-center gap-1">
            <Button
              icon={SkipBack}
              aria-label="Previous chapter"
              aria-keyshortcuts="["
              disabled={!previous}
              onClick={() => previous && open(previous)}
            />
            <select
              aria-label="Chapter"
              value={player.chapter?.rollout ?? ''}
              onChange={({ target }) => {
                const chosen = recording.chapters.find(({ rollout }) => rollout === target.value);
                if (chosen) open(chosen);
              }}
              className="field w-88 min-w-0 truncate"
            >
              <option value="" disabled>
                {current ? `Now: ${current.title}` : 'Go to a rollout'}
              </option>
              {recording.chapters.map(({ rollout, title }) => (
                <option key={rollout} value={rollout}>
                  {title}
                </option>
              ))}
            </select>
            <Button
              icon={SkipForward}
              variant={ended && next ? 'primary' : 'outline'}
              aria-label="Next chapter"
              aria-keyshortcuts="]"
              disabled={!next}
              onClick={() => next && open(next)}
              className="w-8.5"
            />
          </div>
        )}
        {recording.demo && <Connect />}
        <p className="w-full truncate max-md:hidden">
          {current?.about ?? recording.title}
          {recording.partial && '. The rest of the cluster is not in this recording.'}
        </p>
      </div>
    </section>
  );
}

/** Says on every screen that it is a recording, and holds its controls. Nothing, on a cluster. */
export function PlayerBar({ className }: { className: string }): ReactNode {
  const player = usePlayer();
  return player && <Bar player={player} className={className} />;
}
