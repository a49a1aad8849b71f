import { Counter, Gauge, Registry } from 'prom-client';
import { Status } from '@/lib/model/finding';
import { SECOND } from '@/lib/text';
import { hidesTargets, type Moment, momentOf } from '@/lib/views/moment';
import { overviewView, targetsView } from '@/lib/views/overview';
import type { Source } from '@/lib/views/source';
import type { BackendSummary, TargetReport } from '@/lib/wire/health';
import { Disruption, Verdict } from '@/lib/wire/rollout';
import { version } from '@/package.json';
import { Tally } from './tally';

type Labels = Record<string, string>;

/**
 * Hookline's own /metrics. A label holds a target's or a backend's id or a word from a fixed list, never a pod, a
 * message or a time. None is called namespace, service, pod or endpoint, which Prometheus Operator sets itself.
 */
export class Exporter {
  private readonly registry = new Registry();
  private readonly tally: Tally;
  private readonly gauges: Gauge[] = [];
  /** The counters' series, so that those of a target that has gone can go too. */
  private counted = new Map<string, [Counter, Labels]>();

  private readonly build = this.gauge('build_info', "Hookline's version.", 'version');
  private readonly live = this.gauge('live', '1 while Hookline hears from the API server.');
  private readonly lastLive = this.gauge('last_live_timestamp_seconds', 'When it last did.');
  private readonly hidden = this.gauge('targets_hidden', '1 if a missing right hides a whole kind of target.');
  private readonly denied = this.gauge('denied_rights', 'Rights that Hookline needs and lacks.');
  private readonly historyFailing = this.gauge('history_failing', '1 while history cannot be written.');
  private readonly memory = this.gauge('resident_memory_bytes', "The process's resident memory.");
  private readonly overall = this.gauge('status', '1 for the worst status of any target.', 'status');
  private readonly status = this.gauge('target_status', "1 for a target's status.", 'target', 'backend', 'status');
  private readonly outage = this.gauge(
    'target_outage',
    '1 during a confirmed outage. Absent where Hookline cannot tell.',
    'target',
    'backend',
    'failure_policy',
  );
  private readonly ready = this.gauge('backend_endpoints_ready', 'Endpoints in rotation.', 'backend');
  private readonly serving = this.gauge('backend_endpoints_serving', 'Those of them that serve.', 'backend');
  private readonly expiry = this.gauge(
    'backend_certificate_expiry_timestamp_seconds',
    'When the first certificate that calls depend on expires.',
    'backend',
  );
  private readonly rolling = this.gauge('backend_rollout_running', '1 during a rollout.', 'backend');
  private readonly finding = this.gauge('backend_finding', '1 while a finding stands.', 'backend', 'code', 'level');
  private readonly disruptions = this.counter(
    'disruptions',
    'Blips and outages that ended.',
    'target',
    'backend',
    'kind',
  );
  private readonly disrupted = this.counter('disrupted_seconds', 'Time spent down or degraded.', 'target', 'backend');
  private readonly rollouts = this.counter('rollouts', 'Rollouts that ended.', 'backend', 'verdict');

  constructor(private readonly source: Source) {
    this.tally = new Tally(source);
  }

  async respond(): Promise<Response> {
    const moment = momentOf(this.source, {});
    const [{ backends }, { targets }] = [overviewView(moment), targetsView(moment)];
    for (const gauge of this.gauges) gauge.reset();
    this.describeSelf(moment);
    this.describeTargets(moment, targets);
    this.describeBackends(moment, backends);
    this.count(backends, targets);
    const headers = { 'content-type': this.registry.contentType, 'cache-control': 'no-store' };
    return new Response(await this.registry.metrics(), { headers });
  }

  private gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    const gauge = new Gauge({ name: `hookline_${name}`, help, labelNames, registers: [this.registry] });
    this.gauges.push(gauge);
    return gauge;
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `hookline_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  private describeSelf({ meta, at }: Moment): void {
    const { state, since } = meta.freshness;
    this.build.set({ version }, 1);
    this.live.set(Number(state === 'live'));
    this.lastLive.set((state === 'live' ? at : since ? Date.parse(since) : 0) / SECOND);
    this.hidden.set(Number(hidesTargets(meta.denied)));
    this.denied.set(meta.denied.length);
    this.historyFailing.set(Number(meta.history?.problem !== undefined));
    this.memory.set(process.memoryUsage.rss());
    for (const status of Status.options) this.overall.set({ status }, Number(status === meta.overall));
  }

  private describeTargets({ scene }: Moment, targets: TargetReport[]): void {
    const { at } = scene;
    // While the API server is away this is the last moment that was seen, so an alert does not resolve for blindness.
    const current = this.source.disruptions({ from: at, to: at, now: at });
    const outages = new Set(current.flatMap(({ target, kind, end }) => (kind === 'outage' && !end ? target : [])));
    for (const { id: target, backend, stale, status: seen } of targets) {
      const policy = scene.failsOpen({ backend, id: target }) ? 'Ignore' : 'Fail';
      const known = stale ? 'unknown' : seen;
      for (const status of Status.options) this.status.set({ target, backend, status }, Number(status === known));
      if (outages.has(target) || known !== 'unknown')
        this.outage.set({ target, backend, failure_policy: policy }, Number(outages.has(target)));
    }
    for (const { backend, findings } of targets) {
      // Not `severity`, which an alert on this series would overwrite.
      for (const { code, severity: level } of findings) this.finding.set({ backend, code, level }, 1);
    }
  }

  private describeBackends({ meta }: Moment, backends: BackendSummary[]): void {
    for (const { id: backend, status, ready, serving, certificateExpires, rollout } of backends) {
      if (certificateExpires) this.expiry.set({ backend }, Date.parse(certificateExpires) / SECOND);
      if (meta.freshness.state !== 'live') continue;
      this.ready.set({ backend }, ready);
      if (status !== 'unknown') this.serving.set({ backend }, serving);
      this.rolling.set({ backend }, Number(rollout !== undefined));
    }
  }

  private count(backends: BackendSummary[], targets: TargetReport[]): void {
    const before = this.counted;
    this.counted = new Map();
    const add = (counter: Counter, labels: Labels, amount: number): void => {
      counter.inc(labels, amount);
      this.counted.set(JSON.stringify(labels), [counter, labels]);
    };
    // Prometheus sees no rise in a series that begins at 1.
    for (const { id: backend } of backends)
      for (const verdict of Verdict.options) add(this.rollouts, { backend, verdict }, 0);
    for (const { id: target, backend } of targets) {
      add(this.disrupted, { target, backend }, 0);
      for (const kind of Disruption.shape.kind.options) add(this.disruptions, { target, backend, kind }, 0);
    }
    const settled = this.tally.advance();
    for (const { backend, verdict } of settled.rollouts) add(this.rollouts, { backend, verdict }, 1);
    for (const { target, backend, kind } of settled.disruptions) add(this.disruptions, { target, backend, kind }, 1);
    for (const {
      disruption: { target, backend },
      ms,
    } of settled.disrupted)
      add(this.disrupted, { target, backend }, ms / SECOND);
    for (const [key, [counter, labels]] of before) if (!this.counted.has(key)) counter.remove(labels);
  }
}
