import { setTimeout as sleep } from 'node:timers/promises';
import { equal } from '@/lib/equal';
import { QUIET_MS } from '@/lib/rollout/episodes';
import { backendsOf, describeStanding, isAtRest, type Span } from '@/lib/rollout/watched';
import { duration, MINUTE, SECOND, shell } from '@/lib/text';
import { attemptsEnded, type Live, until } from '@/server/live';
import { UserError } from '@/server/user-error';
import type { Progress } from './progress';
import { Child } from './watch-child';
import type { WatchedWorkload } from './watch-workload';

const POLL_MS = 100;
/** Kubernetes' own default for a Deployment's progress. */
const DEFAULT_TIMEOUT_MS = 10 * MINUTE;
/** Longer than any one attempt. */
const ATTEMPT_MS = 40 * SECOND;
/** How long a workload that was there, and backed no target, gets to register one. */
const REGISTER_MS = 30 * SECOND;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Followed {
  span: Span;
  /** Whether the workload or its pods changed. */
  changed: boolean;
  /** The command failed, or the rollout was not done in time. */
  failed: boolean;
  command?: Child['ending'];
}

/** One run of `hookline watch`, from the first look until there is a verdict to give. */
export class Follower {
  private signal: NodeJS.Signals | undefined;

  constructor(
    private readonly live: Live,
    private readonly workload: WatchedWorkload,
    private readonly progress: Progress,
  ) {}

  /** A timeout that was asked for bounds the command too. The default never cuts a deployer short. */
  async follow(command: string[], timeoutMs: number | undefined): Promise<Followed> {
    const { clock, collector } = this.live;
    const { owner, namespace } = this.workload.subject;
    await this.takeBaseline();
    const start = clock.now();
    const before = this.workload.current;
    const wasCalled = this.backends.length > 0;
    const underWay = this.movedBetween(start, start);
    await collector.calls?.catchUp(start);
    for (const signal of SIGNALS) process.on(signal, this.onSignal);
    this.progress.note(`Watching ${owner} in ${namespace}. ${this.standing(start)}.`);
    const child = command.length > 0 ? await this.run(command) : undefined;

    let rolled = false;
    let changed = false;
    let since = child ? undefined : start;
    let failed = false;
    let unfinished: string | undefined;
    let end = start;
    for (; ; await sleep(POLL_MS)) {
      end = clock.now();
      const { current } = this.workload;
      rolled ||= current?.template !== before?.template;
      changed ||= rolled || this.movedBetween(start, end);
      if (changed) collector.probing.takesBaseline = false;
      if (child?.ending && since === undefined) {
        since = end;
        this.progress.share(false);
        this.progress.note(child.failure ? `Stopping: ${child.failure}.` : 'The command has finished.');
      }
      const deadline = timeoutMs === undefined ? (since ?? Infinity) + DEFAULT_TIMEOUT_MS : start + timeoutMs;
      const mayEnd = since !== undefined && (child !== undefined || rolled || underWay);
      if (this.signal) unfinished = `the watch was ended by ${this.signal}`;
      else if (child?.failure) [unfinished, failed] = [child.failure, true];
      else if (mayEnd && (await this.isDone(since ?? start, end))) break;
      else if (before && !wasCalled && this.backends.length === 0 && end - (since ?? end) > REGISTER_MS)
        unfinished = `no webhook or aggregated API leads to ${owner}`;
      else if (end >= deadline) {
        failed = since === undefined || (mayEnd && this.backends.length > 0);
        unfinished = `${this.awaited(since === undefined, mayEnd)} after ${duration(timeoutMs ?? DEFAULT_TIMEOUT_MS)}`;
        if (failed) unfinished += ` (${this.standing(end)})`;
      }
      if (unfinished) break;
      this.progress.show(`${this.standing(end)}.${child || changed ? '' : ' Waiting for a rollout.'}`);
    }

    // A terminal has sent Ctrl-C to the command already, and a second one makes many programs quit uncleanly.
    await child?.stop(this.signal === 'SIGINT' && process.stdin.isTTY ? undefined : (this.signal ?? 'SIGTERM'));
    if (unfinished && !this.signal) await attemptsEnded(this.live, end, 5 * SECOND);
    const span = { start, end, installs: !before, late: underWay && !rolled, unfinished };
    return { span, changed, failed, command: child?.ending };
  }

  private get backends(): ReturnType<typeof backendsOf> {
    return backendsOf(this.live.journal.fold, this.workload.subject);
  }

  private readonly onSignal = (signal: NodeJS.Signals): void => {
    this.signal = signal;
    // A second signal ends Hookline at once.
    for (const each of SIGNALS) process.off(each, this.onSignal);
  };

  /** The old pods must have been probed before anything changes. */
  private async takeBaseline(): Promise<void> {
    const { collector, journal, sampler } = this.live;
    const { watch, subject } = this.workload;
    collector.probing.takesBaseline = true;
    this.progress.show('Reading the cluster.');
    await until(
      () => (collector.isSettled && !watch.syncing && sampler?.isSettled !== false) || collector.isCutOff,
      MINUTE,
    );
    if (watch.denied.length > 0) {
      throw new UserError(`No right to list and watch ${watch.denied[0]?.resource} in ${subject.namespace}.`);
    }
    if (!collector.isLive || watch.syncing || watch.trouble) {
      const why = journal.fold.present?.message ?? watch.trouble;
      throw new UserError(why ?? 'The API server did not list its webhooks and workloads in time.');
    }
    // What a first install answers is no baseline.
    collector.probing.takesBaseline = this.backends.length > 0;
  }

  private async run(command: string[]): Promise<Child> {
    this.live.collector.probing.takesBaseline = false;
    // Its arguments may hold credentials.
    this.progress.note(`Running ${shell(command[0] ?? '')}.`);
    this.progress.share(true);
    return Child.start(command);
  }

  private movedBetween(from: number, to: number): boolean {
    return this.backends.some((history) =>
      history
        .derived()
        .progress.between(from, to)
        .some(({ value }) => !value.steady),
    );
  }

  private async isDone(since: number, end: number): Promise<boolean> {
    const { current, subject } = this.workload;
    const atRest = (): boolean => {
      const called = this.backends.filter(({ facts }) => facts.tables.target.at(end).size > 0);
      return (
        current !== undefined &&
        called.some(({ facts }) => equal(facts.tables.workload.get(subject.owner)?.at(end), current)) &&
        called.every((history) => isAtRest(history, since, end))
      );
    };
    if (end - since < QUIET_MS || !atRest()) return false;
    const [ended, isCurrent] = await Promise.all([
      attemptsEnded(this.live, end, ATTEMPT_MS),
      this.workload.isCurrent(),
      this.live.collector.calls?.catchUp(end),
    ]);
    return ended && isCurrent && equal(current, this.workload.current) && atRest();
  }

  private standing(at: number): string {
    const { subject, current } = this.workload;
    const observer = this.live.journal.fold.observer.at(at);
    if (observer?.state !== 'live') return observer?.message?.replace(/\.$/, '') ?? 'The API server is away';
    if (!current) return `${subject.owner} does not exist yet`;
    const called = this.backends.filter(({ facts }) => facts.tables.target.at(at).size > 0);
    if (called.length === 0) return `No webhook or aggregated API leads to ${subject.owner} yet`;
    return called.map((history) => describeStanding(history, subject, at)).join('; ');
  }

  private awaited(commandRuns: boolean, begun: boolean): string {
    const { subject, current } = this.workload;
    if (commandRuns) return 'the command was still running';
    if (!current) return `${subject.owner} did not exist in ${subject.namespace}`;
    if (this.backends.length === 0) return `no webhook or aggregated API led to ${subject.owner}`;
    return begun ? 'the rollout had not finished' : 'no rollout had begun';
  }
}
