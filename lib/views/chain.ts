import { decisiveCertificates, servedChains } from '../health/chains';
import { failedCalls } from '../health/judgement';
import { type Calls, SINGLE } from '../model/facts';
import { isFailing, Step } from '../model/finding';
import { NO_ENDPOINT, probeKey } from '../model/probe';
import { hostAndPort, takesRequests } from '../model/target';
import type { BackendReport, TargetReport } from '../rules/scene';
import { count, duration } from '../text';
import type { ChainLink } from '../wire/health';

type Link = Omit<ChainLink, 'step'>;

const ok = (text: string): Link => ({ state: 'ok', text });
const untested = (text: string): Link => ({ state: 'untested', text });

const UNSEEN = {
  read: 'No call counted lately',
  denied: 'Real calls are not seen: no right to get /metrics',
  unreadable: 'Real calls are not seen: /metrics cannot be read',
  unread: 'No call seen',
};

function describeCalls({ total, since, share, slowMs }: Calls, readAt: number): string {
  const speed = slowMs?.atMost === undefined ? '' : `, 99% within ${duration(slowMs.atMost)}`;
  const percent =
    share === undefined ? '' : `. ${share < 0.01 ? 'Under 1' : Math.round(share * 100)}% of admitted requests`;
  return `${count(total, 'call')} in ${duration(readAt - since)}, none failed${speed}${percent}`;
}

/** A call link by link. A link is `ok` only on evidence of its own, never because a later one is at fault. */
export function chainOf(backend: BackendReport, report: TargetReport): ChainLink[] {
  const links = evidenceFor(backend, report);
  return Step.options.map((step): ChainLink => {
    const finding = report.findings.find(
      (each) => each.step === step && (each.severity !== 'advice' || each.code === report.health.code),
    );
    if (!finding) return { step, ...links[step] };
    if (finding.severity === 'advice') return { step, state: 'unknown', text: finding.summary };
    const broken = finding.severity === 'critical' && isFailing(report.health.status);
    return { step, state: broken ? 'broken' : 'warning', text: finding.summary };
  });
}

function evidenceFor(
  { address, state, cluster, history, now }: BackendReport,
  { target, answers }: TargetReport,
): Record<Step, Link> {
  const keys = [...answers.keys()].filter((key) => state.endpoint.get(key)?.inRotation);
  const passed = (check: 'tls' | 'path' | 'review' | 'proxy', about?: string): number =>
    keys.filter((key) => state.probe.get(probeKey(check, key, about))?.outcome === 'ok').length;
  const all = (amount: number): boolean => amount > 0 && amount === keys.length;
  const through = (check: 'discovery' | 'sample'): boolean =>
    state.probe.get(probeKey(check, NO_ENDPOINT, target.id))?.outcome === 'ok';
  const service = state.service.get(SINGLE);
  const served = servedChains(state).filter(({ inRotation }) => inRotation);
  const expires = Math.min(
    ...served.flatMap((each) => decisiveCertificates(state, each, target)).map(({ notAfter }) => notAfter),
  );
  const calls = state.calls.get(target.id);
  const readAt = history.facts.tables.calls.get(target.id)?.entryAt(now)?.at ?? now;

  const policy = target.admission && `Fails ${target.admission.failurePolicy === 'Fail' ? 'closed' : 'open'}, `;
  let tls = untested('No certificate seen');
  if (target.bundle.state === 'skipped') tls = untested('Verification is off');
  else if (
    target.bundle.state !== 'invalid' &&
    [...answers.values()].some(
      (answer) => answer.state === 'serving' || answer.code.match(/^(path|handler|invalid|probe-refused)/),
    ) &&
    Number.isFinite(expires)
  ) {
    tls = ok(`Verified, ${duration(Math.max(0, expires - now))} left`);
  } else if (served.length > 0) tls = untested('Not verified');

  let handler = untested(takesRequests(target) || target.api ? 'Not tested' : 'Not tested: it declares side effects');
  if (all(passed('review', target.id))) handler = ok('Answers a dry-run review');
  else if (through('discovery')) handler = ok('Answers discovery');
  else if (all(passed('path', target.path))) handler = untested(`${target.path} exists. No review sent`);

  const unseen = UNSEEN[cluster.counters.get(SINGLE)?.state ?? 'unread'];
  let apiserver = untested(unseen);
  if (through('sample')) apiserver = ok('The sample write passes');
  else if (through('discovery')) apiserver = ok('Discovery passes through it');
  else if (calls?.sharedWith) apiserver = untested('Its calls are counted with those of another of its name');
  else if (calls && failedCalls(calls) > 0)
    apiserver = { state: 'warning', text: `${failedCalls(calls)} of ${count(calls.total, 'call')} failed` };
  else if (calls && calls.total > 0) apiserver = ok(describeCalls(calls, readAt));
  else if (all(passed('proxy'))) apiserver = untested(`Reaches the pods. ${unseen}`);

  return {
    configuration: target.dormant
      ? untested(`Never called: ${target.dormant}`)
      : ok(`${policy ?? 'Waits with a '}${target.timeoutSeconds} s timeout`),
    service:
      address.type === 'url'
        ? ok(`None: it calls ${hostAndPort(address.host, address.port)}`)
        : service
          ? ok(
              `${address.namespace}/${address.name}:${address.port}${service.externalName ? ` is ${service.externalName}` : ''}`,
            )
          : untested('Not read'),
    endpoints: all(passed('tls'))
      ? ok(`${keys.length} ready and listening`)
      : untested(service || keys.length > 0 ? `${keys.length} ready` : 'None seen'),
    tls,
    handler,
    apiserver,
  };
}
