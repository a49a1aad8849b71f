import { Fold } from '@/lib/fold/fold';
import { DAY, HOUR, MINUTE } from '@/lib/text';
import { foldSource, type Source } from '@/lib/views/source';
import { Clock } from './clock';
import { Journal } from './journal';

/** The strips' hour and a little more. A rollout or an outage that is still going is held for up to a day. */
export const MEMORY = { keepMs: HOUR + 5 * MINUTE, atMostMs: DAY, stepMs: 10 * MINUTE };

/**
 * Where a fold must begin to show a range. The live fold and those loaded from the store follow this one rule, so
 * they know the same of what led up to a moment.
 */
export function floorFor(from: number, to: number, known: Pick<Fold, 'lastLive'>): number {
  // While the API server is away, a moment shows the last state that was seen.
  const first = Math.min(from, (known.lastLive(to) ?? to) - MEMORY.keepMs);
  // What changed during a gap shows only against the state before it.
  const seen = (known.lastLive(first) ?? first) - 1;
  return seen - (seen % MEMORY.stepMs);
}

export function liveFloor(fold: Fold, now: number): number {
  return floorFor(now, now, fold);
}

export function forgetBefore(fold: Fold, floor: number): void {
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
  const sweeper = setInterval(() => forgetBefore(journal.fold, liveFloor(journal.fold, clock.now())), MEMORY.stepMs);
  const stop = (): void => {
    clearInterval(sweeper);
    clock.stop();
  };
  return { clock, journal, source: foldSource(journal.fold, () => clock.now()), stop };
}
