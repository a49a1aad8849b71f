import type { Observation } from '@/lib/model/facts';
import { DAY } from '@/lib/text';
import { render } from '@/lib/views';
import { Recorder } from '../recorder';
import { StoredSource } from '../stored-source';

/** The real recorder and source, on a clock that the caller moves. */
export class Run {
  readonly recorder: Recorder;
  readonly source: StoredSource;
  now: number;

  constructor(
    readonly path: string | undefined,
    start: number,
    limits = {},
  ) {
    this.recorder = new Recorder(path, { retentionMs: 30 * DAY, maxBytes: 2 ** 30, ...limits }, start);
    this.now = this.recorder.startedAt;
    this.source = new StoredSource(this.recorder, () => this.now);
  }

  put({ at, scope, kind, key, value }: Observation): this {
    this.recorder.journal.put(at, scope, kind, key, value);
    return this;
  }

  until(time: number): this {
    this.now = Math.max(this.now, time);
    this.recorder.tick(this.now);
    return this;
  }

  /** Each observation arrives at its own time. */
  play(observations: Observation[]): this {
    for (const observation of observations) {
      if (observation.at > this.now) this.until(observation.at);
      this.put(observation);
    }
    return this;
  }

  view(name, query = {}) {
    return render(this.source, name, query);
  }

  stop(): this {
    this.recorder.close(this.now);
    return this;
  }

  /** Leaves the file with what was committed, and nothing more. */
  crash(): this {
    this.recorder.store?.close();
    return this;
  }
}
