import type { Source } from '@/lib/views/source';
import { Clock } from '@/server/clock';
import type { Journal } from '@/server/journal';
import type { Connection } from '@/server/kube/connection';
import { log } from '@/server/log';
import type { Memory } from '@/server/memory';
import type { Settings } from '@/server/settings';
import { dataDirectory, Location } from './location';
import { Recorder } from './recorder';
import { StoredSource } from './stored-source';

const TICK_MS = 250;

/** The dashboard's memory: the live fold, recorded in the cluster's own database. */
export class History implements Memory {
  readonly clock: Clock;
  readonly journal: Journal;
  readonly source: Source;
  private readonly recorder: Recorder;
  private readonly ticker: NodeJS.Timeout;
  /** Whether the cluster has said which it is, since it was last out of sight. */
  private identity: 'confirmed' | 'doubted' | 'asking';
  private path: string | undefined;
  private reported: string | undefined;

  private constructor(
    private readonly location: Location | undefined,
    answer: string | undefined,
    { retention, maxHistorySize }: Settings,
  ) {
    this.identity = answer ? 'confirmed' : 'doubted';
    this.path = answer ?? location?.lastKnown();
    this.recorder = new Recorder(this.path, { retentionMs: retention, maxBytes: maxHistorySize }, Date.now());
    this.clock = new Clock(this.recorder.startedAt);
    this.journal = this.recorder.journal;
    this.source = new StoredSource(this.recorder, () => this.clock.now());
    this.ticker = setInterval(() => this.tick(), TICK_MS).unref();
    this.journal.subscribe(({ kind }) => {
      if (kind === 'observer' && !this.isLive && this.identity === 'confirmed') this.identity = 'doubted';
    });
  }

  /** Throws a UserError if another process is recording this cluster in the same folder. */
  static async open(connection: Connection, settings: Settings): Promise<History> {
    const location = settings.history ? new Location(dataDirectory(settings.dataDir), connection) : undefined;
    return new History(location, await location?.ask(), settings);
  }

  stop(): void {
    clearInterval(this.ticker);
    this.recorder.close(this.clock.now());
    this.clock.stop();
  }

  private get isLive(): boolean {
    return this.journal.fold.present?.state === 'live';
  }

  private tick(): void {
    if (this.location && this.isLive && this.identity === 'doubted') void this.confirm(this.location);
    // What answers at the address may be another cluster now, whose facts must stay out of this one's file.
    if (this.identity !== 'asking') this.recorder.tick(this.clock.now(), performance.timeOrigin + performance.now());
    const { problem } = this.recorder;
    if (problem === this.reported) return;
    if (problem) log.warn(`History is not being recorded. ${problem}`);
    else log.info('History is being recorded again.');
    this.reported = problem;
  }

  private async confirm(location: Location): Promise<void> {
    this.identity = 'asking';
    const path = (await location.ask()) ?? this.path ?? location.byAddress();
    if (path !== this.path) this.recorder.moveTo(path, this.clock.now());
    this.path = path;
    this.identity = 'confirmed';
  }
}
