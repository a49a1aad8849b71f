'use client';
import { useQueryClient } from '@tanstack/react-query';
import { usePathname, useRouter, useSearchParams } from 'next/navigation';
import { throttle } from 'nuqs';
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from 'react';
import { iso } from '@/lib/text';
import type { Chapter, RecordingInfo } from '@/lib/wire/common';
import { withQuery } from '../data/query-string';
import { useAt } from '../data/use-at';
import { PlayheadContext } from '../data/use-view';
import { clamp, type Range } from '../timeline/range';

/** Every view on screen is fetched again for each frame, and no frame begins until the last has arrived. */
const FRAME_MS = 125;
/** A hidden tab or a slow server holds the recording up, rather than skip what nobody saw. */
const LONGEST_STEP_MS = 500;
/** Safari allows a page 100 changes of its address in 10 s. */
const IN_URL = { history: 'replace', limitUrlUpdates: throttle(400) } as const;

export interface Player {
  recording: RecordingInfo;
  /** The one whose rollout this page shows. */
  chapter?: Chapter;
  /** What plays: that chapter, or else everything. */
  range: Range;
  time: number;
  playing: boolean;
  speed: number;
  setSpeed(speed: number): void;
  toggle(): void;
  /** Pauses there. */
  seek(time: number): void;
  open(chapter: Chapter): void;
}

const PlayerContext = createContext<Player | undefined>(undefined);

/** Undefined unless a recording is being replayed. */
export function usePlayer(): Player | undefined {
  return use(PlayerContext);
}

export function timesOf({ from, to }: { from: string; to: string }): Range {
  return { from: Date.parse(from), to: Date.parse(to) };
}

const pageOf = (chapter: Chapter): string => withQuery('/rollout', { id: chapter.rollout });

/** The URL's `at` means what it does on a cluster: with it the screen stands still, and without it time runs. */
function Clock({ recording, children }: { recording: RecordingInfo; children: ReactNode }): ReactNode {
  const [client, router, path] = [useQueryClient(), useRouter(), usePathname()];
  // Not by nuqs, which follows a navigation a render late: the page would ask for a time before its rollout.
  const id = useSearchParams().get('id');
  const [at, setAt] = useAt();
  const chapter = path === '/rollout' ? recording.chapters.find(({ rollout }) => rollout === id) : undefined;
  const range = timesOf(chapter ?? recording);
  const within = (time: number): number => clamp(Math.round(time), range.from, range.to);
  const pausedAt = at === null ? undefined : within(Date.parse(at) || 0);

  const [speed, setSpeed] = useState(1);
  const [frame, setFrame] = useState(pausedAt ?? range.from);
  const lastTick = useRef(0);
  // One backend's overview says little, so such a recording opens on its rollout, as the demo does.
  const opening = path === '/' && at === null && (recording.demo || recording.partial);
  const [landing, setLanding] = useState(opening ? recording.chapters[0] : undefined);
  if (landing && path !== '/') setLanding(undefined);
  useEffect(() => landing && router.replace(pageOf(landing)), [landing, router]);

  // A chapter that is opened while time runs plays from its start.
  const [entered, setEntered] = useState(chapter?.rollout);
  if (entered !== chapter?.rollout) {
    setEntered(chapter?.rollout);
    if (chapter) setFrame(pausedAt ?? range.from);
  }

  const shown = within(frame);
  const playing = pausedAt === undefined && shown < range.to;
  const tick = useEffectEvent((): void => {
    if (landing || document.hidden || client.isFetching() > 0) return;
    const step = Math.min(performance.now() - lastTick.current, LONGEST_STEP_MS);
    lastTick.current = performance.now();
    setFrame(pausedAt ?? within(shown + step * speed));
  });
  const moving = playing || (pausedAt !== undefined && pausedAt !== frame);
  useEffect(() => {
    if (!moving) return;
    lastTick.current = performance.now();
    const timer = setInterval(tick, FRAME_MS);
    return () => clearInterval(timer);
  }, [moving]);

  const time = pausedAt ?? shown;
  const seek = (to: number): void => void setAt(iso(within(to)), IN_URL);
  const playFrom = (start: number): void => {
    setFrame(start);
    void setAt(null, { history: 'replace' });
  };
  const player: Player = {
    ...{ recording, chapter, range, time, playing, speed, setSpeed, seek },
    toggle: () => (playing ? seek(time) : playFrom(time < range.to ? time : range.from)),
    open(next) {
      if (path === '/watch' || next.rollout === chapter?.rollout) playFrom(timesOf(next).from);
      else router.push(pageOf(next));
    },
  };
  return (
    <PlayerContext value={player}>
      <PlayheadContext value={iso(shown)}>{!landing && children}</PlayheadContext>
    </PlayerContext>
  );
}

export function Playback({ recording, children }: { recording?: RecordingInfo; children: ReactNode }): ReactNode {
  return recording ? <Clock recording={recording}>{children}</Clock> : children;
}
