import { decisiveCertificates, servedChains } from '../health/chains';
import { evidenceOf } from '../health/evidence';
import { lanesOf } from '../health/lanes';
import { type Finding, isFailing, rankFindings, Severity } from '../model/finding';
import { backendName, takesRequests } from '../model/target';
import { episodeId, episodesOf } from '../rollout/episodes';
import type { BackendReport, TargetReport as Report } from '../rules/scene';
import { iso } from '../text';
import { statusSpans } from '../timeline/timeline';
import type { BackendSummary, TargetReport } from '../wire/health';
import { LOOK_BACK_MS, type Moment } from './moment';

export function targetReport(
  { meta }: Moment,
  backend: BackendReport,
  { target, health, findings }: Report,
): TargetReport {
  return {
    id: target.id,
    kind: target.kind,
    name: target.name,
    configuration: target.configuration,
    backend: backend.id,
    status: health.status,
    stale: meta.freshness.state !== 'live',
    evidence: evidenceOf(target, health, backend.state),
    failurePolicy: target.admission?.failurePolicy,
    timeoutSeconds: target.timeoutSeconds,
    path: target.path,
    reviewable: takesRequests(target) && !target.dormant,
    findings,
  };
}

/** The finding that stands for some targets: the cause of a failure or of blindness, or else a warning. */
export function leadFinding(targets: Report[]): Finding | undefined {
  const [worst] = targets;
  const cause = worst?.findings.find(({ code }) => code === worst.health.code);
  if (cause && isFailing(worst?.health.status)) return cause;
  const [gravest] = rankFindings(targets.flatMap(({ findings }) => findings));
  return gravest?.severity === 'advice' ? cause : gravest;
}

export function backendSummary({ at }: Moment, backend: BackendReport): BackendSummary {
  const { address, history, state, targets } = backend;
  const [worst] = targets;
  const lead = leadFinding(targets);
  const inRotation = [...lanesOf(state, targets).values()].filter((lane) => lane.inRotation);
  const chains = new Map(
    servedChains(state).flatMap((served) => (served.inRotation ? [[served.chainId, served]] : [])),
  );
  const expiries = [...chains.values()]
    .flatMap((served) => targets.flatMap(({ target }) => decisiveCertificates(state, served, target)))
    .map(({ notAfter }) => notAfter);
  const running = episodesOf(history, at).find(({ end }) => end === undefined);
  return {
    id: backend.id,
    name: backendName(address),
    namespace: address.type === 'service' ? address.namespace : undefined,
    port: address.port,
    status: backend.worst.status,
    summary: lead?.summary ?? (worst ? evidenceOf(worst.target, worst.health, state) : ''),
    severity: lead?.severity,
    code: lead?.code,
    cause: lead?.cause,
    ready: inRotation.length,
    serving: inRotation.filter(({ does }) => does === 'serving').length,
    strip: statusSpans(history, at - LOOK_BACK_MS, at),
    certificateExpires: expiries.length > 0 ? iso(expiries.reduce((a, b) => Math.min(a, b))) : undefined,
    failurePolicies: [...new Set(targets.flatMap(({ target }) => target.admission?.failurePolicy ?? []))].sort(),
    targets: targets.map(({ target, health }) => ({ id: target.id, status: health.status })),
    rollout: running && episodeId(history, running),
  };
}

export function severityRank(severity: Severity | undefined): number {
  return severity ? Severity.options.indexOf(severity) : Severity.options.length;
}
