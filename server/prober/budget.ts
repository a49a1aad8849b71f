import { SECOND } from '@/lib/text';

/** What steady probing may use of a cap. The rest is for probes that an event calls for. */
const STEADY_SHARE = 0.8;

/** Handshakes that start together are timed together: hundreds would take each other past the stall threshold. */
const MAX_BURST = 50;

/** A connection holds some 100 kB. With this many out, a further one to an endpoint that has not answered is not worth it. */
const CROWD = 200;

/** The cap on one way of probing, shared out between the loops that use it. */
export class Budget {
  /** How many loops run at each pace. */
  readonly loops = { rest: 0, fast: 0 };
  /** Attempts that have not ended. */
  inFlight = 0;
  private freeAt = -Infinity;

  constructor(
    private readonly perSecond: number,
    private readonly wanted: { rest: number; fast: number },
  ) {}

  get isCrowded(): boolean {
    return this.inFlight >= CROWD;
  }

  /** The time between one loop's probes. Loops at rest give way to fast ones, down to half of the budget. */
  intervalMs(pace: 'rest' | 'fast'): number {
    const capacity = STEADY_SHARE * this.perSecond;
    const demand = (of: 'rest' | 'fast'): number => (this.loops[of] * SECOND) / this.wanted[of];
    const other = pace === 'rest' ? 'fast' : 'rest';
    const rate = capacity - Math.min(demand(other), capacity / 2);
    const interval = Math.max(this.wanted[pace], (this.loops[pace] * SECOND) / rate);
    return Math.round(interval);
  }

  /** Books one probe, and says how long it must wait. Up to a second's worth may go at once, within MAX_BURST. */
  reserve(now: number): number {
    const savedMs = SECOND * Math.min(1, MAX_BURST / this.perSecond);
    this.freeAt = Math.max(this.freeAt, now - savedMs) + SECOND / this.perSecond;
    return Math.max(0, this.freeAt - now);
  }
}
