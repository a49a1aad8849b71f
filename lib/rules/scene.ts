import { compareText } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import { type Health, type Judgement, judgeBackend } from '../health/judgement';
import type { ClusterState } from '../model/facts';
import { compareStatus, type Finding, isFailing } from '../model/finding';
import type { Target } from '../model/target';
import type { Workload } from '../model/workload';
import { SECOND } from '../text';
import { asItFails, harmOf } from './consequence';
import { findingsOf } from './index';
import type { Observed } from './rule';

export interface TargetReport extends Judgement {
  findings: Finding[];
  /** Among targets of one status, the higher matters more. */
  harm: number;
}

export interface BackendReport extends Observed {
  id: string;
  worst: Health;
  /** Worst first. Findings are worked out when first read. */
  readonly targets: TargetReport[];
  readonly judgements: ReadonlyMap<string, Judgement>;
}

/** With no change, a report ages only in phrases such as "expires in 3 days" and in rules that wait. */
const REPORT_TICK_MS = 2 * SECOND;

interface Shared {
  cluster: ClusterState;
  allTargets: Target[];
  /** When either last changed. Later observations must not move it, or a moment would differ in hindsight. */
  changedAt: number;
}

const sharedCache = new WeakMap<Fold, { key: string; shared: Shared }>();
const reportCache = new WeakMap<BackendHistory, { key: string; report: BackendReport | undefined }>();

/** The cluster at one moment, with each backend judged. Work is kept until a fact that it rests on changes. */
export class Scene {
  private readonly shared: Shared;
  private readonly sharedKey: string;

  constructor(
    readonly fold: Fold,
    readonly at: number,
  ) {
    this.sharedKey = `${fold.sharedVersion} ${Math.min(at, fold.sharedLatest)}`;
    const cached = sharedCache.get(fold);
    this.shared = cached?.key === this.sharedKey ? cached.shared : sharedAt(fold, at);
    sharedCache.set(fold, { key: this.sharedKey, shared: this.shared });
  }

  get cluster(): ClusterState {
    return this.shared.cluster;
  }

  get allTargets(): readonly Target[] {
    return this.shared.allTargets;
  }

  /** Worst first, then by id. */
  backends(): BackendReport[] {
    return [...this.fold.backends.keys()]
      .flatMap((id) => this.backend(id) ?? [])
      .sort((a, b) => compareStatus(a.worst.status, b.worst.status) || compareText(a.id, b.id));
  }

  /** Whether a target's failure, as it fails now, lets requests through unchecked instead of blocking them. */
  failsOpen({ backend, id }: { backend: string; id: string }): boolean {
    const judgement = this.backend(backend)?.judgements.get(id);
    return judgement !== undefined && asItFails(judgement).admission?.failurePolicy === 'Ignore';
  }

  /** Undefined if no target leads to it at this moment. */
  backend(id: string): BackendReport | undefined {
    const history = this.fold.backends.get(id);
    if (!history) return undefined;
    const changedAt = Math.max(history.facts.latestAt(this.at), this.shared.changedAt);
    const now = Math.max(changedAt, this.at - (this.at % REPORT_TICK_MS));
    const key = `${this.sharedKey} ${history.version} ${now}`;
    const cached = reportCache.get(history);
    const report = cached?.key === key ? cached.report : reportOf(this.fold, history, this.shared, now);
    reportCache.set(history, { key, report });
    return report;
  }
}

function sharedAt(fold: Fold, at: number): Shared {
  const allTargets = [...fold.backends.values()].flatMap(({ facts }) => [...facts.tables.target.at(at).values()]);
  let changedAt = fold.cluster.latestAt(at);
  for (const { facts } of fold.backends.values()) changedAt = Math.max(changedAt, facts.tables.target.latestAt(at));
  return { cluster: fold.cluster.at(at), allTargets: allTargets.sort((a, b) => compareText(a.id, b.id)), changedAt };
}

function reportOf(fold: Fold, history: BackendHistory, shared: Shared, now: number): BackendReport | undefined {
  const state = history.facts.at(now);
  if (!history.address || state.target.size === 0) return undefined;
  const { targets: judgements, worst } = judgeBackend(state, [...state.target.values()]);
  const workloadsOf = (id: string): Workload[] => [
    ...(fold.backends.get(id)?.facts.tables.workload.at(now).values() ?? []),
  ];
  const observed: Observed = { ...shared, address: history.address, state, now, history, workloadsOf };
  let targets: TargetReport[] | undefined;
  return {
    ...observed,
    id: history.id,
    worst,
    judgements,
    get targets(): TargetReport[] {
      if (targets) return targets;
      const findingsFor = findingsOf(observed);
      const harm = ({ target, health }: Judgement): number =>
        isFailing(health.status)
          ? harmOf(asItFails({ target, health }), shared.cluster)
          : Number(target.admission?.failurePolicy !== 'Ignore');
      targets = [...judgements.values()]
        .map((judgement) => ({ ...judgement, findings: findingsFor(judgement), harm: harm(judgement) }))
        .sort((a, b) => compareStatus(a.health.status, b.health.status) || b.harm - a.harm);
      return targets;
    },
  };
}
