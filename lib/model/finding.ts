import { z } from 'zod';

export const Status = z.enum(['down', 'degraded', 'unknown', 'serving', 'inactive']);
export type Status = z.infer<typeof Status>;

/** Worst first. */
export function compareStatus(a: Status, b: Status): number {
  return Status.options.indexOf(a) - Status.options.indexOf(b);
}

export function worstStatus(statuses: Iterable<Status>): Status {
  let worst: Status = 'inactive';
  for (const status of statuses) if (compareStatus(status, worst) < 0) worst = status;
  return worst;
}

export function isFailing(status: Status | undefined): boolean {
  return status === 'down' || status === 'degraded';
}

export const Severity = z.enum(['critical', 'warning', 'advice']);
export type Severity = z.infer<typeof Severity>;

/** The links of a call, in the order in which it passes them. */
export const Step = z.enum(['configuration', 'service', 'endpoints', 'tls', 'handler', 'apiserver']);
export type Step = z.infer<typeof Step>;

export const Fix = z.object({
  text: z.string(),
  /** A shell command to copy. */
  command: z.string().optional(),
  /** The change that the command makes, as YAML, for those who keep manifests in version control. */
  patch: z.string().optional(),
});
export type Fix = z.infer<typeof Fix>;

export const Finding = z.object({
  code: z.string(),
  severity: Severity,
  step: Step,
  /** One sentence that names the thing at fault. */
  summary: z.string(),
  /** Where one code has several causes: which, in words that backends with the same cause share. */
  cause: z.string().optional(),
  observed: z.string(),
  consequence: z.string(),
  fix: Fix,
  /** The path of the dashboard's page that explains the code. */
  docs: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

/** Findings that say why Hookline cannot tell. */
export const BlindSpot = z.enum([
  'cannot-probe',
  'right-missing',
  'routing-unknown',
  'name-shared',
  'probe-refused',
  'probe-blocked',
]);
export type BlindSpot = z.infer<typeof BlindSpot>;

export function isBlindSpot(code: string): code is BlindSpot {
  return BlindSpot.safeParse(code).success;
}

export function docsPath(code: string): string {
  return `/findings#${code}`;
}

/** Gravest first, with repeats dropped: targets that share a backend share most of their findings. */
export function rankFindings(findings: Finding[]): Finding[] {
  const distinct = new Map<string, Finding>();
  for (const finding of findings) {
    const key = `${finding.code} ${finding.summary}`;
    if (!distinct.has(key)) distinct.set(key, finding);
  }
  const rank = (finding: Finding): number => Severity.options.indexOf(finding.severity);
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}
