import type { Judgement } from '../health/judgement';
import { docsPath, type Finding, rankFindings } from '../model/finding';
import type { Target } from '../model/target';
import { bundleContested } from './ahead/bundle-contested';
import { certExpiring } from './ahead/cert-expiring';
import { dependencyCycle, selfDeadlock } from './ahead/deadlock';
import { flapping } from './ahead/flapping';
import { interceptsSystem } from './ahead/intercepts-system';
import { namespaceStuck } from './ahead/namespace-stuck';
import { replicasDisagree } from './ahead/replicas-disagree';
import { servingNotReady } from './ahead/serving-not-ready';
import { slowHandler } from './ahead/slow-handler';
import { startupBudget } from './ahead/startup-budget';
import { timeoutBudget } from './ahead/timeout-budget';
import { failures } from './failures';
import type { BackendRule, Observed, Setup, SetupRule, TargetRule } from './rule';
import { noDisruptionBudget, replicasOnOneNode, rolloutCanEmpty, singleReplica } from './weak/availability';
import {
  noReadinessProbe,
  probeOnVersionedPath,
  probeTimeoutExceedsPeriod,
  shallowReadinessProbe,
} from './weak/probes';
import { tlsVerificationOff } from './weak/tls-verification-off';

const OBSERVED_TARGET_RULES: TargetRule[] = [
  failures,
  certExpiring,
  replicasDisagree,
  flapping,
  slowHandler,
  bundleContested,
];

const OBSERVED_BACKEND_RULES: BackendRule[] = [servingNotReady, startupBudget];

const STATIC_TARGET_RULES: SetupRule[] = [
  selfDeadlock,
  dependencyCycle,
  namespaceStuck,
  interceptsSystem,
  timeoutBudget,
  tlsVerificationOff,
];

const STATIC_BACKEND_RULES: BackendRule<Setup>[] = [
  noReadinessProbe,
  shallowReadinessProbe,
  probeOnVersionedPath,
  probeTimeoutExceedsPeriod,
  rolloutCanEmpty,
  singleReplica,
  replicasOnOneNode,
  noDisruptionBudget,
];

/** What a backend's configuration alone shows, for each of its targets. */
export function staticFindings(backend: Setup): (target: Target) => Finding[] {
  const shared = STATIC_BACKEND_RULES.flatMap((rule) => rule(backend));
  return (target) =>
    target.dormant ? [] : [...STATIC_TARGET_RULES.flatMap((rule) => rule(backend, target)), ...shared];
}

/** All findings for each of a backend's targets, the root cause first. */
export function findingsOf(backend: Observed): (judgement: Judgement) => Finding[] {
  const shared = OBSERVED_BACKEND_RULES.flatMap((rule) => rule(backend));
  const configured = staticFindings(backend);
  return (judgement) =>
    rankFindings([
      ...OBSERVED_TARGET_RULES.flatMap((rule) => rule(backend, judgement)),
      ...(judgement.target.dormant ? [] : shared),
      ...configured(judgement.target),
    ]).map((finding) => ({ ...finding, docs: docsPath(finding.code) }));
}
