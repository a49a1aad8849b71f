import { Webhook } from 'lucide-react';
import type { ReactNode } from 'react';
import { PlayerBar } from '../player/player-bar';
import { Link } from '../ui/link';
import { SignOut } from './account';
import { ClusterName, Footer } from './cluster';
import { CommandPalette } from './command-palette';
import { MomentControl, PastNotice } from './moment';
import { Navigation } from './navigation';
import { DeniedNotice, HistoryNotice } from './notices';
import { StaleNotice } from './stale-notice';
import { ThemeSwitch, ZoneSwitch } from './switches';

const WIDTH = 'mx-auto w-full max-w-[110rem] px-4 sm:px-6';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-dvh flex-col">
      <a href="#content" className="link fixed top-2 left-2 z-50 not-focus:sr-only rounded-md border bg-surface p-2">
        Skip to the content
      </a>
      <header className="-top-12 sticky z-30 xl:top-0">
        <div className="border-b bg-surface">
          <div className={`${WIDTH} flex flex-wrap items-center gap-x-2 xl:flex-nowrap xl:gap-x-5`}>
            <Link
              to="/"
              aria-label="Hookline"
              className="flex h-12 shrink-0 items-center gap-2 font-semibold text-base tracking-tight"
            >
              <Webhook aria-hidden className="size-5 text-accent" />
              <span className="max-sm:hidden">Hookline</span>
            </Link>
            <Navigation />
            <div className="flex min-w-0 flex-1 items-center justify-end gap-1.5">
              <ClusterName />
              <MomentControl />
              <CommandPalette />
              <ZoneSwitch />
              <ThemeSwitch />
              <SignOut />
            </div>
          </div>
        </div>
        <PastNotice />
        <PlayerBar className={WIDTH} />
      </header>
      <main id="content" className={`${WIDTH} flex-1 space-y-4 py-4`}>
        <DeniedNotice />
        <HistoryNotice />
        {children}
      </main>
      <Footer className={WIDTH} />
      {/* Below the page, where it moves nothing when it comes. */}
      <div className="sticky bottom-0 z-30">
        <StaleNotice />
      </div>
    </div>
  );
}
