import { CLUSTER, type Observation, SINGLE } from '@/lib/model/facts';
import { episodesOf } from '@/lib/rollout/episodes';
import { MINUTE, SECOND } from '@/lib/text';
import { abortable, withDeadline } from '@/server/kube/abort';
import { bodyOf, readLines } from '@/server/kube/response';
import type { Probing } from '@/server/prober/probing';
import { Counters } from './counters';
import { Recorder } from './recorder';
import { Servers } from './servers';

const TICK_MS = 200;
const QUICK_MS = 5 * SECOND;
/** However many rollouts start and end, each read costs the API server some 30 ms of CPU. */
const MIN_GAP_MS = SECOND;
/** How long before a rollout's end its last read is made, so that the verdict has it. */
const LAST_READ_MS = 800;
const TIMEOUT_MS = 15 * SECOND;
const DENIED_AGAIN_MS = 5 * MINUTE;
/** After this many reads in a row have failed, what was counted before no longer stands. */
const READS_TO_GIVE_UP = 3;
const MOVING_KINDS: Observation['kind'][] = ['target', 'workload', 'pod', 'endpoint', 'chain'];

/** Reads the API server's metrics: seldom at rest, and often while a backend changes or calls fail. */
export class CallsReader {
  private readonly servers = new Servers();
  private readonly recorder: Recorder;
  private readonly stopping = new AbortController();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private readonly unsubscribe: () => void;
  /** Backends that changed lately, with the start of their running rollout and whether its last read was made. */
  private readonly moving = new Map<string, { at: number; rollout?: number; closing?: boolean }>();
  private reading: Promise<void> | undefined;
  private readAt = -Infinity;
  private quickUntil = -Infinity;
  private deniedUntil = -Infinity;
  private wanted = false;
  private failures = 0;

  constructor(
    private readonly probing: Probing,
    private readonly onUnexplained: (backend: string, at: number) => void,
  ) {
    this.recorder = new Recorder(probing.journal);
    this.unsubscribe = probing.journal.subscribe(({ scope, kind, at }) => {
      if (MOVING_KINDS.includes(kind)) this.moving.set(scope, { ...this.moving.get(scope), at });
    });
  }

  /** Resolves once the journal has all that was counted until `now`, or the attempt has failed. */
  async catchUp(now: number): Promise<void> {
    await this.reading;
    if (!this.probing.isPaused && now >= this.deniedUntil && now > this.readAt) await this.read(now, true);
  }

  /** While the API server is away, or we are. */
  pause(at: number): void {
    this.recorder.end(at);
    this.servers.forget();
    this.readAt = -Infinity;
  }

  stop(): void {
    clearInterval(this.ticker);
    this.unsubscribe();
    this.stopping.abort();
  }

  private tick(): void {
    const { clock, settings, isPaused } = this.probing;
    const now = clock.now();
    if (isPaused) return;
    this.followRollouts(now);
    const gapMs = this.wanted ? MIN_GAP_MS : now < this.quickUntil ? QUICK_MS : Infinity;
    if (now >= this.deniedUntil && now - this.readAt >= Math.min(gapMs, settings.metricsInterval))
      void this.read(now, false);
  }

  private followRollouts(now: number): void {
    const { journal, settings } = this.probing;
    for (const [id, move] of this.moving) {
      const history = journal.fold.backends.get(id);
      const episode = history && episodesOf(history, now + LAST_READ_MS).at(-1);
      const running = episode !== undefined && (episode.end ?? Infinity) > now;
      const closing = running && episode.end !== undefined;
      if (running && (episode.start !== move.rollout || (closing && !move.closing))) this.wanted = true;
      Object.assign(move, { rollout: running ? episode.start : undefined, closing });
      // A rollout that is stuck gets no more reads than a backend at rest, until it moves again.
      if (running && now - move.at < settings.calmAfter) this.quickUntil = Math.max(this.quickUntil, now + QUICK_MS);
      // Probes may begin or end one a moment after the objects have changed.
      if (!running && now - move.at > QUICK_MS) this.moving.delete(id);
    }
  }

  private read(at: number, inFull: boolean): Promise<void> {
    this.reading ??= this.readOnce(at, inFull).finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  /** `inFull` writes every target's calls, as a rollout does those of its backend. */
  private async readOnce(at: number, inFull: boolean): Promise<void> {
    const { clock, journal, settings } = this.probing;
    this.readAt = at;
    this.wanted = false;
    const changing = new Set([...this.moving].flatMap(([id, { rollout }]) => (rollout === undefined ? [] : [id])));
    const reading = await withDeadline(TIMEOUT_MS, this.stopping.signal, (signal) =>
      abortable(this.fetch(signal), signal),
    ).catch(() => 'unreadable' as const);
    if (this.stopping.signal.aborted || this.readAt !== at) return;

    if (typeof reading === 'string') {
      if (reading === 'denied') this.deniedUntil = at + DENIED_AGAIN_MS;
      else if (++this.failures < READS_TO_GIVE_UP) return;
      journal.put(at, CLUSTER, 'counters', SINGLE, { state: reading });
      this.recorder.end(at);
      this.servers.forget();
      return;
    }
    this.failures = 0;
    journal.put(at, CLUSTER, 'counters', SINGLE, { state: 'read' });
    const window = this.servers.take(reading.counters, at, reading.serverTime);
    if (!window) return;
    const now = clock.now();
    const { urgent, unexplained } = this.recorder.record(window, now, (id) => inFull || changing.has(id));
    if (urgent) this.quickUntil = Math.max(this.quickUntil, now + settings.calmAfter);
    for (const backend of unexplained) this.onUnexplained(backend, now);
  }

  private async fetch(
    signal: AbortSignal,
  ): Promise<{ counters: Counters; serverTime: number } | 'denied' | 'unreadable'> {
    // A connection that stayed open would lead to the same API server each time.
    const headers = { accept: 'text/plain', 'accept-encoding': 'gzip', connection: 'close' };
    const response = await this.probing.connection.request('/metrics', { headers, signal });
    if (response.statusCode !== 200) {
      response.destroy();
      return response.statusCode === 403 ? 'denied' : 'unreadable';
    }
    const counters = new Counters();
    await readLines(bodyOf(response), (line) => counters.take(line));
    if (counters.startedAt === undefined) return 'unreadable';
    return { counters, serverTime: Date.parse(response.headers.date ?? '') || Date.now() };
  }
}
