import { resourceOfKind } from '@/lib/match/resources';
import { SINGLE } from '@/lib/model/facts';
import type { Finding } from '@/lib/model/finding';
import { NO_ENDPOINT, type Probe, probeKey } from '@/lib/model/probe';
import { backendId, type Target } from '@/lib/model/target';
import { Scene } from '@/lib/rules/scene';
import { list, SECOND } from '@/lib/text';
import { ApiError, clause, describeFailure } from '@/server/kube/errors';
import { plain } from '@/server/printable';
import { Loop } from '@/server/prober/loop';
import type { Probing } from '@/server/prober/probing';
import type { Sample } from './manifest';
import { planWrite, type Write } from './plan';
import { type Reading, readRefusal } from './reply';

/** The API server gives up on a write after 34 s (endpoints/handlers/rest.go). */
const DEADLINE_MS = 35 * SECOND;
/** What the loop spreads its last places over while writes hang: a webhook's default timeout. */
const USUAL_TIMEOUT_MS = 10 * SECOND;
const NOT_SHOWN: Probe = { outcome: 'blind', detail: 'the sample shows nothing about it' };

/** A loop carries one result for the whole write, so it names the target that it is about. */
type Attempted = Probe & { about?: { write: Write; target?: string } };

const CAVEATS = {
  'sample-unmatched': ['The sample matches no watched target', 'Choose an object that the webhook is called for.'],
  'sample-rejected': ['The sample fails for another reason', 'Make it pass: kubectl create --dry-run=server -f FILE.'],
  'sample-fails-open': [
    'A fail-open webhook hides its failures from the sample',
    "Rely on the probes, and on the API server's count of fail-opens.",
  ],
  'sample-uncertain': [
    'The sample may not reach every target that it could match',
    'Choose an object that the webhook is called for whoever writes it.',
  ],
} as const;
type Caveat = keyof typeof CAVEATS;

/** Sends the user's sample as a dry-run write, over and over, and records what each watched target did with it. */
export class Sampler {
  private readonly loop: Loop;
  private readonly caveats = new Map<Caveat, string>();
  private readonly said = new Set<Caveat>();
  private readonly unsubscribe: () => void;
  private planned: { key: string; write: Write | undefined } = { key: '', write: undefined };
  private recorded = new Map<string, Target>();

  constructor(
    private readonly sample: Sample,
    private readonly probing: Probing,
  ) {
    const { clock, budgets, settings, journal } = probing;
    this.loop = new Loop({
      clock,
      budget: budgets.api,
      timeoutMs: USUAL_TIMEOUT_MS,
      stallMs: settings.stall,
      maxInFlight: settings.maxInFlight,
      overlaps: true,
      attempt: () => this.attempt(),
      intervalMs: () => budgets.api.intervalMs(this.pace()),
      record: (at, probe) => this.record(at, probe),
    });
    this.unsubscribe = journal.subscribe(({ kind }) => kind === 'pace' && this.loop.reschedule());
    this.loop.poke(clock.now());
  }

  /** Whether the write that the present targets call for has had an answer. */
  get isSettled(): boolean {
    const write = this.plan();
    const latest: Attempted | undefined = this.loop.latest;
    return !write || latest?.about?.write === write;
  }

  /** Why the write fails now, if no watched target is the cause. */
  get rejection(): string | undefined {
    return this.caveats.get('sample-rejected');
  }

  /** What the sample cannot show, as things stand. */
  get findings(): Finding[] {
    return [...this.caveats].map(([code, observed]) => ({
      code,
      severity: 'warning',
      step: 'apiserver',
      summary: `${CAVEATS[code][0]}.`,
      observed: `${observed}.`,
      consequence: 'The result rests on the probes, which do not see every real call.',
      fix: { text: CAVEATS[code][1] },
    }));
  }

  isOutSince(time: number): boolean {
    return this.loop.isOutSince(time);
  }

  stop(): void {
    this.unsubscribe();
    this.loop.stop(this.probing.clock.now(), true);
  }

  private pace(): 'rest' | 'fast' {
    const { options, journal, clock, budgets } = this.probing;
    const hurried = ({ address }: Target): boolean =>
      (journal.table(backendId(address), 'pace')?.get(SINGLE)?.at(clock.now())?.intervalMs ?? Infinity) <
      budgets.api.intervalMs('rest') / 2;
    return options.pace === 'fast' || [...this.recorded.values()].some(hurried) ? 'fast' : 'rest';
  }

  private caveat(code: Caveat, observed: string | undefined): void {
    if (!observed) return void this.caveats.delete(code);
    this.caveats.set(code, observed);
    const { say = console.error } = this.probing.options;
    if (!this.said.has(code)) say(plain(`${CAVEATS[code][0]}: ${observed}.`));
    this.said.add(code);
  }

  private plan(): Write | undefined {
    const { journal, clock, options, connection, isPaused } = this.probing;
    if (isPaused) return undefined;
    const { cluster, allTargets: all } = new Scene(journal.fold, clock.now());
    const watched = all.filter((target) => options.wants?.(target) ?? true);
    const key = `${journal.fold.sharedVersion} ${watched.map(({ id }) => id)}`;
    if (key === this.planned.key) return this.planned.write;

    const { apiVersion, kind } = this.sample;
    const served = resourceOfKind(cluster.api, apiVersion, kind);
    const plan =
      served && planWrite(this.sample, { served, cluster, all, watched, defaultNamespace: connection.namespace });
    const write = typeof plan === 'string' ? undefined : plan;
    const names = (test: (reach: Write['reaches'][number]) => boolean): string =>
      list((write?.reaches ?? []).filter(test).map(({ target }) => target.name));
    this.caveat('sample-unmatched', typeof plan === 'string' && watched.length > 0 ? plan : undefined);
    this.caveat(
      'sample-fails-open',
      names(({ target }) => target.admission?.failurePolicy === 'Ignore'),
    );
    this.caveat(
      'sample-uncertain',
      names(({ certain }) => !certain),
    );
    if (!write)
      this.caveat('sample-rejected', served ? undefined : `the cluster serves no kind ${kind} in ${apiVersion}`);
    const reached = new Map(write?.reaches.map(({ target }) => [target.id, target]));
    for (const [id, { address }] of this.recorded) {
      if (!reached.has(id)) journal.put(clock.now(), backendId(address), 'probe', keyOf(id), null);
    }
    this.recorded = reached;
    this.planned = { key, write };
    this.loop.poke(clock.now());
    return write;
  }

  private async attempt(): Promise<Attempted | undefined> {
    const write = this.plan();
    if (!write) return undefined;
    const reading = await this.send(write);
    this.caveat('sample-rejected', 'otherReason' in reading ? clause(reading.otherReason) : undefined);
    if ('otherReason' in reading) return { ...NOT_SHOWN, about: { write } };
    return { ...reading.probe, about: { write, target: reading.target } };
  }

  private async send({ method, path, body, reaches }: Write): Promise<Reading> {
    const { connection } = this.probing;
    const headers = { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
    try {
      await connection.json(path, { method, headers, body, timeoutMs: DEADLINE_MS });
      return { probe: { outcome: 'ok' } };
    } catch (error) {
      if (!(error instanceof ApiError)) return { otherReason: describeFailure(error, connection) };
      return readRefusal(
        error,
        reaches.map(({ target }) => target),
      );
    }
  }

  private record(at: number, { about, ...probe }: Attempted): void {
    for (const { target, certain } of about?.write.reaches ?? []) {
      if (!this.recorded.has(target.id)) continue;
      const shown = about?.target ? about.target === target.id : certain;
      this.probing.record(at, backendId(target.address), keyOf(target.id), shown ? probe : NOT_SHOWN);
    }
  }
}

function keyOf(target: string): string {
  return probeKey('sample', NO_ENDPOINT, target);
}
