const TICK_MS = 250;
/** A verdict needs a probe at least this often. */
const PAUSE_MS = 1000;
/** Longer than any pause in which our timings would still mean something. */
const GAP_MS = 3000;
/** After the system clock steps back, ours runs this much slower until the two meet. */
const CATCH_UP_RATE = 0.95;

/** The system's time, except that it never goes back, and that it notices when it has jumped or we were not running. */
export class Clock {
  /** Called with both edges of a stretch that we missed: a sleep, a step forward, or a frozen process. */
  onGap: (from: number, to: number) => void = () => {};
  /** The same for a shorter stretch, in which no probe went out but the watches kept their place. */
  onPause: (from: number, to: number) => void = () => {};
  /** The total time for which timers ran late. A probe that was out meanwhile took that much less than it seems. */
  lagMs = 0;
  private time: number;
  private monotonic = performance.now();
  private readonly ticker = setInterval(() => this.now(), TICK_MS).unref();

  /** `notBefore` is the end of the stored history. */
  constructor(notBefore = 0) {
    this.time = Math.max(Date.now(), notBefore);
  }

  now(): number {
    const monotonic = performance.now();
    const elapsed = monotonic - this.monotonic;
    const before = this.time;
    this.monotonic = monotonic;
    this.time = Math.max(Date.now(), before + elapsed * CATCH_UP_RATE);
    const [from, to] = [Math.floor(before), Math.floor(this.time)];
    if (elapsed > 1.2 * TICK_MS) this.lagMs += elapsed - TICK_MS;
    if (to - from > GAP_MS) this.onGap(from, to);
    else if (elapsed > PAUSE_MS) this.onPause(from, to);
    return Math.floor(this.time);
  }

  stop(): void {
    clearInterval(this.ticker);
  }
}
