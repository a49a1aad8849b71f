import { statSync } from 'node:fs';
import { Fold } from '@/lib/fold/fold';
import { CLUSTER, type Observation, SINGLE } from '@/lib/model/facts';
import { DAY, HOUR, MINUTE, SECOND, utc } from '@/lib/text';
import { Journal } from '@/server/journal';
import { forgetBefore, liveFloor } from '@/server/memory';
import { UserError } from '@/server/user-error';
import { bridge, recover } from './recovery';
import { Store } from './store';
import { Summaries } from './summaries';
import { describeTrouble, isDamage, isTaken, Unfit } from './trouble';

/** With nothing to write, how often we note that we are alive. After a crash, history ends at the last note. */
const ALIVE_MS = 500;
const SUMMARISE_MS = 5 * SECOND;
/** A failed attempt is repeated this soon, but takes no more than this share of the process's time. */
const RETRY = { afterMs: 2 * SECOND, timeShare: 0.05 };
/** Observations held while writes fail. Beyond that, what the live view forgets meanwhile is lost. */
export const MOST_PENDING = 50_000;
/** Pruning waits until this much is due, and takes this much at a time so as not to hold up probes. */
const PRUNE = { leastMs: 10 * MINUTE, mostMs: 3 * HOUR };
/** Our clock never runs behind the history, and takes twenty times as long as it is ahead to get back in step. */
const MOST_AHEAD_MS = DAY;

export interface Limits {
  retentionMs: number;
  maxBytes: number;
}

function identityOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.birthtimeMs}` : '';
}

/** Keeps a store in step with the live fold. Whatever goes wrong with the store, the live fold goes on. */
export class Recorder {
  readonly journal: Journal;
  readonly summaries: Summaries;
  /** No observation may be dated earlier. */
  readonly startedAt: number;
  store: Store | undefined;
  /** What the live fold has and the store has not. */
  pending: Observation[] = [];
  /** Why nothing is being written. */
  problem: string | undefined;
  /** The file that is open, or else the one that was found damaged. */
  private file = '';
  private damaged = false;
  private retryAt = 0;
  private summarisedAt: number;

  /** With no path it keeps only what memory holds. Throws a UserError if another process has the file. */
  constructor(
    private path: string | undefined,
    private readonly limits: Limits,
    systemTime: number,
  ) {
    let recovered: Summaries | undefined;
    try {
      recovered = path === undefined ? undefined : this.open(path, systemTime, systemTime + MOST_AHEAD_MS);
    } catch (error) {
      this.fail(error, systemTime);
      if (isTaken(error)) throw new UserError(this.problem);
    }
    this.startedAt = Math.max(systemTime, (this.store?.extent.alive ?? 0) + 1);
    this.summarisedAt = this.startedAt;
    this.summaries = recovered ?? new Summaries(new Fold());
    this.journal = new Journal(this.summaries.fold);
    this.journal.subscribe((observation) => {
      this.summaries.notice(observation);
      if (this.store) this.pending.push(observation);
    });
    // With no observer the live view says that it is starting.
    this.journal.put(this.startedAt, CLUSTER, 'observer', SINGLE, null);
  }

  /** How far back anything is known. */
  get since(): number {
    return this.store?.extent.since ?? Math.max(this.startedAt, this.journal.fold.floor);
  }

  /** Does whatever is due. Retention counts back from `trustedNow`, which no step of the system's clock moves. */
  tick(now: number, trustedNow = now): void {
    if (now >= this.retryAt) this.attempt(now, () => this.record(now, trustedNow));
    if (this.problem && this.pending.length > MOST_PENDING) this.detach();
    const { fold } = this.journal;
    const floor = liveFloor(fold, now);
    // What the store has not yet taken stays in memory.
    if (floor > fold.floor && (!this.store || floor < this.summaries.savedUntil(now)))
      this.summaries.forget(now, () => forgetBefore(fold, floor));
  }

  /** Records in another file from now on. If there was one before, what memory holds so far belongs to that. */
  moveTo(path: string, now: number): void {
    if (this.path !== undefined) this.summaries.forget(now, () => this.journal.fold.forget(now, now));
    this.detach();
    this.path = path;
    this.damaged = false;
    this.retryAt = 0;
  }

  /** To be called with any error that the store throws. */
  fail(error: unknown, now: number): void {
    this.problem = describeTrouble(error, this.path ?? '');
    this.retryAt = now + RETRY.afterMs;
    this.damaged = isDamage(error);
    if (this.damaged) this.detach();
  }

  close(now: number): void {
    const { store } = this;
    if (store) this.attempt(now, () => this.flush(store, now, true));
    this.detach();
  }

  private attempt(now: number, work: () => void): void {
    const start = performance.now();
    try {
      work();
    } catch (error) {
      this.fail(error, now);
      this.retryAt = Math.max(this.retryAt, now + (performance.now() - start) / RETRY.timeShare);
    }
  }

  private record(now: number, trustedNow: number): void {
    if (this.path === undefined) return;
    // Writes to a file that was deleted or moved would succeed, and be of no use.
    if ((this.store || this.damaged) && identityOf(this.path) !== this.file) this.detach();
    else if (this.damaged) return;
    const store = this.store ?? this.attach(this.path, now);
    const summarises = now - this.summarisedAt >= SUMMARISE_MS;
    if (summarises || this.pending.length > 0 || now - store.extent.alive >= ALIVE_MS)
      this.flush(store, now, summarises);
    this.prune(store, trustedNow);
    this.problem = undefined;
    this.damaged = false;
  }

  /** Summaries may lag, since recovery derives them again from the facts. */
  private flush(store: Store, now: number, summarises: boolean): void {
    const alive = this.pending.reduce((latest, { at }) => Math.max(latest, at), Math.max(now, store.extent.alive));
    let saved = (): void => {};
    store.write({ alive, summarised: summarises ? now : this.summaries.savedUntil(now) }, () => {
      for (const observation of this.pending) store.facts.add(observation);
      if (summarises) saved = this.summaries.save(store, now);
    });
    saved();
    this.pending = [];
    if (summarises) this.summarisedAt = now;
  }

  private prune(store: Store, trustedNow: number): void {
    const { since } = store.extent;
    const wanted = store.bytes > this.limits.maxBytes ? Infinity : trustedNow - this.limits.retentionMs;
    const due = Math.min(wanted, this.journal.fold.floor);
    if (due - since >= PRUNE.leastMs) store.prune(Math.min(due, since + PRUNE.mostMs));
  }

  private open(path: string, begins: number, endsBy: number): Summaries {
    this.file = identityOf(path);
    const store = Store.open(path, begins);
    try {
      this.file = identityOf(path);
      const { alive } = store.extent;
      if (alive >= endsBy) throw new Unfit(`has history up to ${utc(alive)}, which is ahead of this machine's clock`);
      const summaries = recover(store);
      this.store = store;
      return summaries;
    } catch (error) {
      store.close();
      throw error;
    }
  }

  /** Opens a store that the live fold has run without. The time between its end and the fold's floor is a gap. */
  private attach(path: string, now: number): Store {
    const { fold } = this.journal;
    const left = this.open(path, this.since, now);
    const store = this.store as Store;
    const from = Math.max(this.startedAt, fold.floor, store.extent.alive + 1);
    // Only the store knows what came before.
    this.summaries.forget(now, () => fold.forget(from, 0));
    this.summaries.amendAll(from);
    this.pending = bridge(left.fold, fold, from);
    return store;
  }

  private detach(): void {
    this.store?.close();
    this.store = undefined;
    this.pending = [];
  }
}
