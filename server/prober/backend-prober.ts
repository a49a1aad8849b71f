import { type Right, SINGLE } from '@/lib/model/facts';
import { type Probe, probeKey } from '@/lib/model/probe';
import { type Address, backendId, serverName } from '@/lib/model/target';
import { MINUTE, SECOND } from '@/lib/text';
import { type Check, Checks } from './checks';
import { Loop } from './loop';
import type { Probing } from './probing';
import { NO_RIGHT_TO_FORWARD } from './through-api';
import { TrustKeeper } from './trust-keeper';
import { isListening, type Plan, wantedChecks } from './wanted';

interface Running {
  check: Check;
  loop: Loop;
  /** What the last attempt was stamped with. */
  inRotation?: boolean;
}

const BACK_OFF = { firstMs: 250, maxMs: 10 * SECOND };
/** How long the answer to a review that someone asked for stays on the page. */
const ASKED_REVIEW_MS = 5 * MINUTE;
const PROXY_DENIED_MS = 10 * MINUTE;

/** Keeps one backend's running probe loops equal to those that its targets and endpoints call for. */
export class BackendProber {
  private readonly id: string;
  private readonly trust: TrustKeeper;
  private readonly checks: Checks;
  private readonly running = new Map<string, Running>();
  private readonly askedReviews = new Map<string, number>();
  private plan: Plan | undefined;
  private pace: 'rest' | 'fast';
  private changedAt = -Infinity;
  private proxyDeniedAt = -Infinity;
  private forwardDenied = false;

  constructor(
    private readonly address: Address,
    private readonly probing: Probing,
    private readonly events: { onSurprise(): void; onRightsChange(): void },
  ) {
    this.id = backendId(address);
    this.trust = new TrustKeeper(probing.journal, this.id, serverName(address));
    this.checks = new Checks(address, probing, this.trust);
    this.pace = probing.options.pace ?? 'rest';
  }

  get isSettled(): boolean {
    const { once } = this.probing.options;
    return [...this.running.values()].every(({ loop }) => loop.isSettled && !(once && loop.needsSecondTry));
  }

  /** Whether an attempt that began before a time is still out, and so may yet change what is known of that time. */
  isOutSince(time: number): boolean {
    return [...this.running.values()].some(({ loop, inRotation }) => inRotation !== false && loop.isOutSince(time));
  }

  get denied(): Right[] {
    if (!this.forwardDenied || this.address.type !== 'service') return [];
    return [{ verb: 'get and create', resource: 'pods/portforward', namespace: this.address.namespace }];
  }

  update(at: number, plan: Plan, news: { changing: boolean; redeclared: boolean; policiesChanged: boolean }): void {
    const first = !this.plan;
    this.plan = plan;
    if (news.policiesChanged) Object.assign(this.checks.proven, { pods: false, route: false });
    if (first || news.redeclared) this.trust.declare(at, plan.declared);
    if (news.changing) this.hurry(at);
    for (const { check, loop, inRotation } of this.running.values()) {
      const entered = check.endpoint !== undefined && this.isInRotation(check) && !inRotation;
      const mayHaveMended = check.cadence !== 'steady' && loop.latest?.outcome !== 'ok';
      if (news.redeclared || (entered && (check.cadence === 'steady' || mayHaveMended))) loop.poke(at);
    }
    this.reconcile(at);
  }

  nodesChanged(at: number): void {
    const pods = [...(this.plan?.objects.pod.values() ?? [])];
    const nodes = this.probing.journal.fold.cluster.tables.node;
    // Behind bare addresses we cannot tell which node matters.
    const unplaced = pods.length === 0 && this.address.type === 'service';
    if (unplaced || pods.some(({ node = '' }) => nodes.get(node)?.entries.at(-1)?.at === at)) this.hurry(at);
  }

  /** Sends each pod a review now, and tests the control plane's path again. */
  review(at: number, target: string): void {
    this.askedReviews.set(target, at);
    for (const [key, { loop }] of this.running) if (key.endsWith(` ${target}`)) loop.poke(at);
    this.recheckProxy(at);
    this.reconcile(at);
  }

  recheckProxy(at: number): void {
    for (const [key, { loop }] of this.running) if (key.startsWith('proxy ')) loop.poke(at);
  }

  tick(at: number): void {
    if (this.probing.isPaused) return;
    if (at - this.changedAt > this.probing.settings.calmAfter) this.setPace('rest');
    this.publishPace(at);
    this.trust.tick(at, (id) => [...this.running.values()].some(({ loop }) => loop.latest?.chain === id));
    for (const [target, askedAt] of this.askedReviews) {
      const failing = [...this.running].some(
        ([key, { loop }]) => key.endsWith(` ${target}`) && loop.failures > 0 && loop.latest?.outcome !== 'blind',
      );
      if (at - askedAt < ASKED_REVIEW_MS || failing) continue;
      this.askedReviews.delete(target);
      this.reconcile(at);
    }
  }

  /** Notes a stretch in which the process did not run, so that no verdict rests on it. */
  missed(from: number, to: number): void {
    if (!this.plan || this.probing.isPaused) return;
    this.probing.journal.put(from, this.id, 'pace', SINGLE, { intervalMs: to - from, missed: true });
    this.publishPace(to);
  }

  pause(at: number): void {
    for (const key of this.running.keys()) this.stop(at, key, true);
    this.probing.answeredAt.delete(this.id);
  }

  resume(at: number): void {
    this.reconcile(at);
  }

  private isInRotation({ endpoint }: Check): boolean | undefined {
    return endpoint === undefined ? undefined : (this.plan?.objects.endpoint.get(endpoint)?.inRotation ?? false);
  }

  private hurry(at: number): void {
    this.changedAt = Math.max(this.changedAt, at);
    this.setPace('fast');
    this.publishPace(Math.max(at, this.probing.journal.table(this.id, 'pace')?.get(SINGLE)?.entries.at(-1)?.at ?? at));
  }

  private setPace(pace: 'rest' | 'fast'): void {
    if (this.probing.options.pace || pace === this.pace) return;
    const steady = [...this.running.values()].filter(({ check }) => check.cadence === 'steady');
    for (const { check } of steady) {
      check.budget.loops[this.pace]--;
      check.budget.loops[pace]++;
    }
    this.pace = pace;
    for (const { loop } of this.running.values()) loop.reschedule();
  }

  private publishPace(at: number): void {
    const { journal, budgets, vantage } = this.probing;
    const forwards = vantage.via === 'port-forward' && (this.plan?.objects.pod.size ?? 0) > 0;
    // Two digits, so that each pod that comes or goes in a busy cluster does not make a new fact.
    const intervalMs = Number((forwards ? budgets.forward : budgets.direct).intervalMs(this.pace).toPrecision(2));
    if (this.plan) journal.put(at, this.id, 'pace', SINGLE, { intervalMs });
  }

  /** `since` is when the cause of any new check arose, which may be a handshake that began a moment ago. */
  private reconcile(since: number): void {
    if (!this.plan || this.probing.isPaused) return;
    const wanted = wantedChecks(this.plan, this.checks, this.probing, {
      handshakeOf: (endpoint) => this.running.get(probeKey('tls', endpoint))?.loop.latest,
      askedReviews: this.askedReviews,
      mayProxy: since - this.proxyDeniedAt > PROXY_DENIED_MS,
    });
    for (const key of this.running.keys()) if (!wanted.has(key)) this.stop(since, key);
    for (const [key, build] of wanted) {
      const check = build();
      if (this.running.get(key)?.check.identity === check.identity) continue;
      this.stop(since, key);
      this.start(since, key, check);
    }
    this.publishPace(this.probing.clock.now());
  }

  private stop(since: number, key: string, abandon = false): void {
    const running = this.running.get(key);
    if (!running) return;
    const at = this.notBeforeLast(since, key);
    running.loop.stop(at, abandon);
    if (running.check.cadence === 'steady') running.check.budget.loops[this.pace]--;
    this.running.delete(key);
    this.probing.journal.put(at, this.id, 'probe', key, null);
  }

  /** A loop's start or end must not slip in behind what it or its forerunner has written. */
  private notBeforeLast(at: number, key: string): number {
    return Math.max(at, this.probing.journal.table(this.id, 'probe')?.get(key)?.entries.at(-1)?.at ?? at);
  }

  private start(since: number, key: string, check: Check): void {
    const { clock, settings } = this.probing;
    const at = this.notBeforeLast(since, key);
    // Loops that start together would otherwise stay in step.
    let phase = 0.5 + Math.random() / 2;
    const running: Running = {
      check,
      loop: new Loop({
        clock,
        budget: check.budget,
        timeoutMs: check.timeoutMs,
        stallMs: settings.stall,
        maxInFlight: settings.maxInFlight,
        overlaps: check.cadence === 'steady' && !this.probing.options.once,
        keepsStalls: key.startsWith('discovery '),
        attempt: async () => {
          const inRotation = this.isInRotation(check);
          running.inRotation = inRotation;
          const result = await check.attempt();
          phase = 1;
          return result && { ...result, inRotation };
        },
        intervalMs: (loop) => phase * this.intervalOf(check, loop),
        record: (time, probe) => {
          if (probe.chain) this.trust.served(time, probe.chain);
          const changed = this.probing.record(time, this.id, key, probe);
          if (changed && probe.outcome === 'stalled' && running.inRotation !== false) this.hurry(clock.now());
        },
        onResult: (loop, before) => this.onResult(key, loop, before),
      }),
    };
    this.running.set(key, running);
    if (check.cadence === 'steady') check.budget.loops[this.pace]++;
    // Until a review that is due has been answered, a passing handshake must not read as serving.
    if (key.startsWith('review ')) this.probing.record(at, this.id, key, { outcome: 'stalled' });
    running.loop.poke(at);
  }

  private intervalOf(
    { cadence, budget, againMs = Infinity }: Check,
    { latest, failures, needsSecondTry }: Loop,
  ): number {
    const paceMs = budget.intervalMs(this.pace);
    if (this.probing.options.once && needsSecondTry) return 0;
    if (this.probing.options.once && latest?.outcome === 'ok') return Infinity;
    if (cadence === 'steady') return paceMs;
    if (latest?.outcome === 'ok') return againMs;
    const backOffMs = Math.min(BACK_OFF.maxMs, BACK_OFF.firstMs * 2 ** failures);
    const inconclusive = latest?.outcome === 'blind' || latest?.outcome === 'wants-credentials';
    if (inconclusive && failures > 3) return Math.min(againMs, 5 * MINUTE);
    return cadence === 'paced' && !inconclusive ? paceMs : backOffMs;
  }

  private onResult(key: string, { latest, latestAt }: Loop, before: Probe | undefined): void {
    if (
      !latest ||
      (before?.outcome === latest.outcome && before.chain === latest.chain && before.detail === latest.detail)
    )
      return;
    const now = this.probing.clock.now();
    const failed = !isListening(latest) && latest.outcome !== 'blind';
    // Out of the blue, a failure may mean that a stalled watch has hidden the pod's end from us.
    if (failed && before && this.pace === 'rest') this.events.onSurprise();
    if (before || failed) this.hurry(now);
    if (key.startsWith('proxy ') && latest.httpStatus === 403) {
      this.proxyDeniedAt = now;
      this.reconcile(now);
    }
    if (!key.startsWith('tls ')) return;
    this.reconcile(latestAt);
    const forwardDenied = latest.detail === NO_RIGHT_TO_FORWARD.detail;
    if (forwardDenied === this.forwardDenied) return;
    this.forwardDenied = forwardDenied;
    this.events.onRightsChange();
  }
}
