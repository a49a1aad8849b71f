import { type Finding, isFailing } from '../model/finding';
import { backendName, CONFIGURATION_RESOURCE } from '../model/target';
import { denying, impactOf } from '../rules/consequence';
import { kubectl } from '../rules/rule';
import { sentence } from '../text';
import { accountsFor, type Sighting } from './evidence';
import type { Clue } from './parse';
import { API_UNAVAILABLE, type Fault, UNSAID } from './symptoms';

export interface Diagnosis {
  /** `confirmed`: we saw it too. `text`: only the text shows it. `unseen`: our probes would see it, and do not. */
  basis: 'confirmed' | 'different' | 'text' | 'unseen' | 'denial';
  /** The cause first. */
  findings: Finding[];
}

/** Joins an error with what was seen of its target. */
export function diagnose(clue: Clue, sighting: Sighting): Diagnosis {
  const { findings, health } = sighting.report;
  const { fault } = clue;
  const failing = isFailing(health.status);
  const vague = fault === UNSAID || fault === API_UNAVAILABLE;
  const own = failing ? findings.find(({ code }) => code === health.code) : undefined;
  const fits = ({ code, severity }: Finding): boolean =>
    severity !== 'advice' && (vague ? fault.codes.includes(code) : accountsFor(clue, code));
  const cause = (own && accountsFor(clue, own.code) ? own : undefined) ?? findings.find(fits);
  const first = (...leading: Finding[]): Finding[] => [
    ...leading,
    ...findings.filter(({ code }) => !leading.some((each) => each.code === code)),
  ];
  // Where we could only warn, as of a Service address that has never answered us, the text settles it.
  if (cause && failing) return { basis: 'confirmed', findings: first(cause) };
  if (cause)
    return {
      basis: 'confirmed',
      findings: first({ ...cause, severity: 'critical', consequence: consequenceOf(clue, sighting) }),
    };
  if (!fault) return { basis: 'denial', findings: first(denial(clue, sighting)) };

  const visible = fault.seenBy === 'probes' || (fault.seenBy === 'review' && health.depth === 'sample');
  if (own && !health.counted) return { basis: 'different', findings: first(own, told(clue, fault, sighting, false)) };
  const stands = failing || health.status !== 'serving' || !visible;
  const finding = {
    ...told(clue, fault, sighting, stands && health.status !== 'inactive'),
    ...unrouted(fault, sighting),
  };
  return {
    basis: failing ? 'confirmed' : finding.severity === 'critical' ? 'text' : 'unseen',
    findings: first(finding),
  };
}

function consequenceOf(clue: Clue, { backend, report: { target } }: Sighting): string {
  return sentence(`while it lasts, ${impactOf(clue.denial ? denying(target) : target, backend.cluster, false)}`);
}

/** A fault on the word of the text. */
function told(clue: Clue, fault: Fault, sighting: Sighting, stands: boolean): Finding {
  const { backend, report } = sighting;
  const [code] = fault.codes;
  const ports = new Set([...backend.state.endpoint.values()].map(({ port }) => port));
  const port =
    fault.codes.includes('control-plane-unreachable') && ports.size > 0
      ? ` It listens on TCP port ${[...ports].join(' and ')}.`
      : '';
  return {
    code,
    severity: stands ? 'critical' : 'warning',
    step: fault.step,
    summary: `A call to ${report.target.name} failed: the API server says that ${fault.says}.`,
    observed: clue.quote,
    consequence: consequenceOf(clue, sighting),
    fix: { text: fault.fix + port },
  };
}

/** Where only the API server's routing was in doubt, the text shows which way it goes. */
function unrouted(fault: Fault, { backend, report: { health } }: Sighting): Partial<Finding> {
  const code = 'no-ready-endpoints';
  const contingent = [...backend.state.endpoint.values()].some((endpoint) => endpoint.contingent);
  if (health.code !== 'routing-unknown' || !contingent || !fault.codes.includes(code)) return {};
  return {
    code,
    summary: `${backendName(backend.address)} has no endpoint that the API server uses: ${health.detail}.`,
    fix: { text: "Give the Service a ready endpoint in its cluster IP's family." },
  };
}

function denial(clue: Clue, { backend, report: { target } }: Sighting): Finding {
  return {
    code: 'policy-denial',
    severity: 'advice',
    step: 'handler',
    summary: `${target.name} answered, and its policy denied the request. That is not a failure.`,
    observed: clue.quote,
    consequence: 'The same request will be denied again.',
    fix: {
      text: `Change the request as the message asks, or ask the owners of ${target.provenance.deployer ?? target.configuration} for an exception.`,
      command: kubectl(backend, 'get', CONFIGURATION_RESOURCE[target.kind], target.configuration, '-o', 'yaml'),
    },
  };
}
