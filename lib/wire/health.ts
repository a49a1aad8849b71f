import { z } from 'zod';
import { Via } from '../model/facts';
import { Finding, Severity, Status, Step } from '../model/finding';
import { TargetKind } from '../model/target';
import { Headline, Meta, StatusSpan, Time } from './common';
import { Disruption, Rollout } from './rollout';
import { Does, Marker, Says } from './timeline';

export const TargetReport = z.object({
  id: z.string(),
  kind: TargetKind,
  name: z.string(),
  configuration: z.string(),
  backend: z.string(),
  status: Status,
  /** The API server is away, and this is the last state that was seen. */
  stale: z.boolean(),
  /** How deep the evidence goes and where it was seen from, or why there is none. */
  evidence: z.string(),
  failurePolicy: z.enum(['Fail', 'Ignore']).optional(),
  timeoutSeconds: z.number(),
  path: z.string(),
  /** Whether a dry-run review can be sent to it. */
  reviewable: z.boolean(),
  findings: z.array(Finding),
});
export type TargetReport = z.infer<typeof TargetReport>;

export const TargetsView = z.object({ meta: Meta, targets: z.array(TargetReport) });
export type TargetsView = z.infer<typeof TargetsView>;

export const BackendSummary = z.object({
  id: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
  port: z.number(),
  status: Status,
  /** The gravest finding, or else the evidence. */
  summary: z.string(),
  /** The gravest finding's. */
  severity: Severity.optional(),
  code: z.string().optional(),
  cause: z.string().optional(),
  /** Endpoints in rotation, and those of them that serve. */
  ready: z.number(),
  serving: z.number(),
  /** The hour up to `meta.at`. */
  strip: z.array(StatusSpan),
  certificateExpires: Time.optional(),
  failurePolicies: z.array(z.enum(['Fail', 'Ignore'])),
  targets: z.array(z.object({ id: z.string(), status: Status })),
  /** The id of the rollout that is running. */
  rollout: z.string().optional(),
});
export type BackendSummary = z.infer<typeof BackendSummary>;

/** Backends come worst first. */
export const OverviewView = z.object({ meta: Meta, headline: Headline, backends: z.array(BackendSummary) });
export type OverviewView = z.infer<typeof OverviewView>;

export const ChainLink = z.object({
  step: Step,
  state: z.enum(['ok', 'broken', 'warning', 'unknown', 'untested']),
  text: z.string(),
});
export type ChainLink = z.infer<typeof ChainLink>;

export const EndpointRow = z.object({
  key: z.string(),
  name: z.string(),
  address: z.string().optional(),
  node: z.string().optional(),
  group: z.string(),
  says: Says,
  inRotation: z.boolean(),
  does: Does,
  /** The observed value if it fails, or else how deep the evidence goes. */
  detail: z.string(),
  restarts: z.number(),
  certificateExpires: Time.optional(),
});
export type EndpointRow = z.infer<typeof EndpointRow>;

export const BackendView = z.object({
  meta: Meta,
  headline: Headline,
  backend: BackendSummary,
  via: Via.optional(),
  /** Worst first. */
  targets: z.array(TargetReport),
  /** The id of the target that was asked for, or else of the worst. The chain and the endpoints are its. */
  selected: z.string(),
  chain: z.array(ChainLink),
  /** The selected target's if one was asked for, and otherwise those of all. */
  findings: z.array(Finding),
  endpoints: z.array(EndpointRow),
  /** The latest few, newest first. */
  rollouts: z.array(Rollout),
});
export type BackendView = z.infer<typeof BackendView>;

export const CertificateRow = z.object({
  backend: z.string(),
  backendName: z.string(),
  namespace: z.string().optional(),
  role: z.enum(['served', 'bundle']),
  fingerprint: z.string(),
  subject: z.string(),
  issuer: z.string(),
  names: z.array(z.string()),
  notBefore: Time,
  notAfter: Time,
  /** `unused` is a certificate that no verifying chain needs, so that its dates do not matter. */
  state: z.enum(['expired', 'not-yet-valid', 'rejected', 'expiring', 'valid', 'unused']),
  /** The pods that serve it, or the targets whose bundle holds it. */
  holders: z.array(z.string()),
});
export type CertificateRow = z.infer<typeof CertificateRow>;

/** Those at fault first, then by time left. */
export const CertificatesView = z.object({ meta: Meta, headline: Headline, certificates: z.array(CertificateRow) });
export type CertificatesView = z.infer<typeof CertificatesView>;

export const DiscoveryView = z.object({
  meta: Meta,
  headline: Headline,
  /** APIServices with a Service behind them. */
  aggregated: z.array(
    z.object({
      groupVersion: z.string(),
      target: TargetReport,
      condition: z.object({ status: z.string(), reason: z.string(), message: z.string() }).optional(),
      freshness: z.enum(['current', 'stale', 'unknown']),
      /** What the last GET through the API server gave. */
      probe: z.string(),
      strip: z.array(StatusSpan),
      /** The last hour's, newest first, each with the changes to nodes and pods around it. */
      disruptions: z.array(Disruption.extend({ nearby: z.array(Marker.pick({ at: true, text: true })) })),
    }),
  ),
  /** The group versions that the API server serves itself. */
  local: z.array(z.string()),
});
export type DiscoveryView = z.infer<typeof DiscoveryView>;
