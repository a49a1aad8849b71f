import { Fold } from '@/lib/fold/fold';
import { DAY, HOUR, MINUTE } from '@/lib/text';
import { foldSource, type Source } from '@/lib/views/source';
import { Clock } from './clock';
import { Journal } from './journal';

/** The strips' hour and a little more. A rollout or an outage that is still going is held for up to a day. */
export const MEMORY = { keepMs: HOUR + 5 * MINUTE, atMostMs: DAY, sweepMs: MINUTE };

/** Frees what the live view no longer needs. While the API server is away, it needs the last state that was seen. */
export function sweep(fold: Fold, now: number, keepFrom = Infinity): void {
  const lastLive = fold.observer.between(0, now).findLast(({ value }) => value.state === 'live')?.end ?? now;
  const floor = Math.min(lastLive - MEMORY.keepMs, keepFrom);
  fold.forget(floor, floor - MEMORY.atMostMs);
}

/** Where the collector's observations go, and where views read them. */
export interface Memory {
  clock: Clock;
  journal: Journal;
  source: Source;
  stop(): void;
}

/** For a command, which starts from nothing and leaves nothing behind. */
export function shortMemory(): Memory {
  const clock = new Clock();
  const journal = new Journal(new Fold());
  const sweeper = setInterval(() => sweep(journal.fold, clock.now()), MEMORY.sweepMs);
  const stop = (): void => {
    clearInterval(sweeper);
    clock.stop();
  };
  return { clock, journal, source: foldSource(journal.fold, () => clock.now()), stop };
}
