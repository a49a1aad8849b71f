import type { Probe } from '@/lib/model/probe';
import type { Clock } from '@/server/clock';
import type { Budget } from './budget';

export interface LoopSpec {
  clock: Clock;
  budget: Budget;
  /** Never rejects. Undefined means that the attempt showed nothing. */
  attempt(): Promise<Probe | undefined>;
  /** The time from one attempt to the next, or Infinity to wait for a poke. */
  intervalMs(loop: Loop): number;
  /** Whether the next attempt goes out on time even while the last hangs. */
  overlaps: boolean;
  /** "From `at` on, this holds." Called out of order when attempts end out of order. */
  record(at: number, probe: Probe): void;
  /** Called when an attempt has ended, after it is recorded. */
  onResult?(loop: Loop, before: Probe | undefined): void;
  timeoutMs: number;
  stallMs: number;
  /** Whether a slow success stays on record as a stall. */
  keepsStalls?: boolean;
  maxInFlight: number;
}

interface Attempt {
  /** What its result is dated from. */
  at: number;
  slackMs?: number;
  result?: Probe;
  /** When it ended, if it took longer than the stall threshold. Infinity while it is still out. */
  stalledUntil?: number;
}

/** An attempt that starts this soon after the event that called for it stands for that moment. */
const PROMPT_MS = 100;
const STEP_MS = 250;
const CROWDING_FACTOR = 1.3;
const INCONCLUSIVE: Probe['outcome'][] = ['timeout', 'unreachable', 'stalled', 'blind'];
const OVERLOADED: Probe = { outcome: 'blind', detail: 'Hookline was too busy to time its probe' };

/** Slow loops wake together, a few times an interval: handshakes in a row find the processor's caches warm. */
function inStep(time: number, intervalMs: number): number {
  const stepMs = intervalMs / Math.ceil(intervalMs / STEP_MS);
  return intervalMs < 2 * STEP_MS ? time : Math.round(time / stepMs) * stepMs;
}

/** Repeats one probe, and turns its overlapping attempts into one series, each dated from its start. */
export class Loop {
  /** The result of the latest attempt that has ended. */
  latest: Probe | undefined;
  /** The time that `latest` is dated from. */
  latestAt = -Infinity;
  /** Attempts that have ended since the last success. */
  failures = 0;
  /** From the oldest that is still out, in the order in which they began. */
  private readonly attempts: Attempt[] = [];
  private inFlight = 0;
  private ended = 0;
  /** When an attempt was last due, and when one last went out: a cap may have kept it back. */
  private lastStart: number | undefined;
  private lastSent: number | undefined;
  private stalledUntil = -Infinity;
  private timer: NodeJS.Timeout | undefined;
  /** The time of the event that the next attempt is for, once the budget has a place for it. */
  private booked: number | undefined;
  private stoppedAt = Infinity;

  constructor(private readonly spec: LoopSpec) {}

  get isSettled(): boolean {
    return this.ended > 0;
  }

  /** Whether its only attempt met silence or showed nothing, as a passing overload on either side would cause. */
  get needsSecondTry(): boolean {
    return this.ended === 1 && (!this.latest || INCONCLUSIVE.includes(this.latest.outcome));
  }

  /** Whether an attempt that began before a time is still out. */
  isOutSince(time: number): boolean {
    return (this.attempts[0]?.at ?? Infinity) < time;
  }

  /** Probes now, for something that happened at `at`. */
  poke(at: number): void {
    if (this.stoppedAt < Infinity) return;
    const wasBooked = this.booked !== undefined;
    this.booked = at;
    if (wasBooked) return;
    clearTimeout(this.timer);
    const waitMs = this.spec.budget.reserve(this.spec.clock.now());
    if (waitMs > 0) this.timer = setTimeout(() => this.begin(), waitMs);
    else this.begin();
  }

  /** Takes up a change in the interval. */
  reschedule(): void {
    if (this.stoppedAt < Infinity || this.booked !== undefined) return;
    clearTimeout(this.timer);
    const { spec } = this;
    if (this.inFlight > 0 && !spec.overlaps) return;
    // Space the last places out, or a hang would fill them at once and leave us blind to its end.
    const crowding = Math.max(0, this.inFlight - spec.maxInFlight / 2);
    const wantedMs = spec.intervalMs(this);
    const intervalMs = Math.max(wantedMs, Math.min(wantedMs * CROWDING_FACTOR ** crowding, spec.timeoutMs / 5));
    if (intervalMs === Infinity) return;
    const waitMs = inStep((this.lastStart ?? 0) + intervalMs, intervalMs) - spec.clock.now();
    this.timer = setTimeout(() => this.poke(spec.clock.now()), Math.max(0, waitMs));
  }

  /** Attempts that are out still count for the time before `at`, unless that time is in doubt too. */
  stop(at: number, abandon = false): void {
    this.stoppedAt = abandon ? -Infinity : at;
    clearTimeout(this.timer);
  }

  private begin(): void {
    const { spec } = this;
    const now = spec.clock.now();
    const dueAt = this.booked ?? now;
    this.booked = undefined;
    if (this.stoppedAt < Infinity) return;
    const at = Math.max(now - dueAt <= PROMPT_MS ? dueAt : now, this.attempts.at(-1)?.at ?? this.latestAt);
    const slackMs = this.lastSent === undefined ? undefined : Math.max(0, at - this.lastSent);
    this.lastStart = now;
    if (this.inFlight < (spec.budget.isCrowded ? 1 : spec.maxInFlight)) void this.run({ at, slackMs }, now);
    this.reschedule();
  }

  private async run(attempt: Attempt, startedAt: number): Promise<void> {
    const { spec } = this;
    this.lastSent = startedAt;
    const lagBefore = spec.clock.lagMs;
    const waitedMs = (): number => spec.clock.now() - startedAt - (spec.clock.lagMs - lagBefore);
    const stall: Probe = { outcome: 'stalled', detail: `no answer within ${spec.stallMs} ms` };
    const watchdog = setTimeout(() => {
      if (waitedMs() < 0.9 * spec.stallMs) return void watchdog.refresh();
      attempt.stalledUntil = Infinity;
      // After a failure, another silence is no news.
      if (this.failures === 0 && attempt.at < this.stoppedAt)
        spec.record(attempt.at, { ...stall, slackMs: attempt.slackMs });
    }, spec.stallMs);
    this.attempts.push(attempt);
    this.inFlight++;
    spec.budget.inFlight++;
    let result = await spec.attempt();
    clearTimeout(watchdog);
    this.inFlight--;
    spec.budget.inFlight--;
    this.ended++;

    const now = spec.clock.now();
    const timedOut = now - startedAt >= 0.9 * spec.timeoutMs;
    if (result && result.outcome !== 'ok' && timedOut) {
      result = waitedMs() < spec.timeoutMs / 2 ? OVERLOADED : { ...result, waitMs: spec.timeoutMs };
    }
    if (attempt.stalledUntil) {
      attempt.stalledUntil = now;
      if (spec.keepsStalls && result?.outcome === 'ok') result = stall;
      // The stall is on record, and must not stay there for want of a result.
      result ??= this.latest;
    } else if (spec.keepsStalls && result?.outcome === 'ok') {
      // Requests that queue behind a stall all succeed when it ends, and not when they were sent.
      const earlier = this.attempts.slice(0, this.attempts.indexOf(attempt));
      const until = Math.max(this.stalledUntil, ...earlier.map(({ stalledUntil = -Infinity }) => stalledUntil));
      attempt.at = Math.max(attempt.at, Math.min(now, until));
    }
    this.conclude(attempt, result);
  }

  private conclude(attempt: Attempt, result: Probe | undefined): void {
    const before = this.latest;
    if (result && attempt.at < this.stoppedAt) {
      attempt.result = { ...result, slackMs: attempt.slackMs };
      this.spec.record(attempt.at, attempt.result);
      // A later attempt that has ended was judged against what stood before this one.
      const next = this.attempts
        .slice(this.attempts.indexOf(attempt) + 1)
        .find((later) => later.result && later.at >= attempt.at);
      if (next?.result) this.spec.record(next.at, next.result);
      else if (attempt.at >= this.latestAt) {
        this.latest = result;
        this.latestAt = attempt.at;
        this.failures = result.outcome === 'ok' ? 0 : this.failures + 1;
      }
    } else this.attempts.splice(this.attempts.indexOf(attempt), 1);
    while (this.attempts[0]?.result) {
      this.stalledUntil = Math.max(this.stalledUntil, this.attempts.shift()?.stalledUntil ?? -Infinity);
    }
    if (this.stoppedAt < Infinity) return;
    this.spec.onResult?.(this, before);
    if (!this.spec.overlaps) this.reschedule();
  }
}
