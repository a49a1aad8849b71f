'use client';
import type { ReactNode } from 'react';
import { count } from '@/lib/text';
import type { Headline, Meta } from '@/lib/wire/common';
import type { WallView } from '@/lib/wire/rollout';
import { useFreshness, useStale } from '../data/use-meta';
import { useView } from '../data/use-view';
import { PlayerBar } from '../player/player-bar';
import { StaleNotice } from '../shell/stale-notice';
import { Tab } from '../shell/tab';
import { useTime } from '../time/use-time';
import { Legend } from '../timeline/legend';
import { TONE_GROUND, TONE_TEXT } from '../ui/badge';
import { STATUS, useCurrentLook } from '../ui/status';
import { Following } from './following';
import { Resting } from './resting';

/** In characters. A longer sentence is set smaller, to be read whole. */
const LONG_HEADLINE = 90;

function Health({ headline, large }: { headline: Headline; large: boolean }): ReactNode {
  const { tone, icon: Icon, label } = useCurrentLook(STATUS[headline.status]);
  // The server words its own staleness, but cannot know when this page has lost it.
  const lost = useFreshness() === 'lost' && headline.status !== 'unknown';
  const size = large ? 'min-h-[3.6em] p-[0.45em] text-[2em]' : 'px-[0.7em] py-[0.3em]';
  return (
    <div
      data-status={headline.status}
      className={`flex shrink-0 items-center gap-[0.5em] rounded-xl ${size} ${TONE_GROUND[tone]}`}
    >
      <Icon
        role="img"
        aria-label={label}
        className={`shrink-0 ${large ? 'size-[2em]' : 'size-[1.2em]'} ${TONE_TEXT[tone]}`}
      />
      <h1
        aria-live="polite"
        className={`wrap-anywhere font-bold leading-tight ${large ? 'line-clamp-4' : 'line-clamp-2'} ${headline.text.length > LONG_HEADLINE ? 'text-[0.75em]' : ''}`}
      >
        {lost && 'As last seen. '}
        {headline.text}
      </h1>
    </div>
  );
}

/** A wall is believed at a glance, so it must say when it is not showing the present. */
function Source({ meta }: { meta: Meta }): ReactNode {
  const format = useTime();
  const notLive = meta.recording
    ? `Recording, not live: ${meta.recording.title}`
    : meta.mode === 'past' && 'A past moment, not live';
  return (
    <header className="flex shrink-0 items-center gap-[0.7em] whitespace-nowrap px-[0.2em] text-[0.85em]">
      <span className="font-bold">Hookline</span>
      <span className="truncate text-muted">{meta.cluster}</span>
      {notLive && <strong className="truncate rounded-lg bg-accent px-[0.6em] text-surface">{notLive}</strong>}
      <time dateTime={meta.at} className="ml-auto text-muted tabular-nums">
        {format.full(meta.at)}
      </time>
    </header>
  );
}

function Screen({ view }: { view: WallView }): ReactNode {
  const resting = view.following.length === 0;
  return (
    <>
      <Source meta={view.meta} />
      <Health headline={view.headline} large={resting} />
      {resting ? <Resting view={view} /> : <Following view={view} />}
      {!resting && (
        <footer className="flex shrink-0 items-center justify-between gap-[1em] px-[0.3em] text-[0.62em]">
          <Legend brief />
          {view.more > 0 && (
            <strong className="whitespace-nowrap text-[1.5em]">and {count(view.more, 'more rollout')}</strong>
          )}
        </footer>
      )}
    </>
  );
}

/** Every size on it is a multiple of one font size, which follows the screen: 32 px at 1080p. */
export function WallPage(): ReactNode {
  const { data, error } = useView('wall', {});
  const stale = useStale();
  return (
    <main
      className={`fixed inset-0 flex flex-col text-[max(12px,min(1.667vw,2.963vh))] normal-nums leading-snug [html:has(&)]:[scrollbar-gutter:auto] ${stale ? 'border-[0.4em] border-alarm' : ''}`}
    >
      <Tab title="Watch" />
      <div className="text-[1.4em] leading-tight [&_strong]:block [&_strong]:text-[1.4em] [&_svg]:size-[2.4em] [&_svg]:mr-[0.4em]">
        <StaleNotice />
      </div>
      <div className={`flex min-h-0 flex-1 flex-col gap-[0.4em] p-[0.5em] ${stale ? 'grayscale' : ''}`}>
        {data ? (
          <Screen view={data} />
        ) : (
          <Health large headline={{ status: 'unknown', text: error?.message ?? 'Connecting to Hookline…' }} />
        )}
      </div>
      <PlayerBar className="px-4" />
    </main>
  );
}
