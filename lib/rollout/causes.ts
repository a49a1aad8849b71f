import { groupBy, maxBy, sum } from '../collections';
import type { Fold } from '../fold/fold';
import { lengthOf, type Stretch } from '../fold/series';
import type { Health } from '../health/judgement';
import { type Finding, type Fix, isFailing } from '../model/finding';
import { delayReadinessFix, drainFix, type Server, serverOf, serversOf, waitForPortFix } from '../rules/patches';
import { type BackendReport, Scene } from '../rules/scene';
import { canEmpty, singleReplica } from '../rules/weak/availability';
import { describeProbe } from '../rules/weak/probes';
import { count, duration, list } from '../text';
import type { Episode } from './episodes';
import type { Measure } from './measure';
import { firstServed, momentsOf } from './startup';
import { abruptStops } from './stops';

interface Cause {
  finding: Finding;
  /** How much of the failure it accounts for. */
  weightMs: number;
}

/** What a pod that was Ready too soon had still to do, by the code that it failed with. */
export const AWAITED: Record<string, { until: string; step: Finding['step']; readiness?: string }> = {
  'ready-not-serving': { until: 'listened', step: 'endpoints' },
  'connection-timeout': { until: 'answered', step: 'endpoints' },
  'handler-not-ready': { until: 'could handle a request', step: 'handler', readiness: 'the handler can answer' },
  'handler-timeout': { until: 'could handle a request', step: 'handler', readiness: 'the handler can answer' },
  'path-not-found': { until: 'served the path', step: 'handler', readiness: 'the handlers are registered' },
  'ca-bundle-empty': { until: 'had the CA bundle injected', step: 'tls', readiness: 'the CA bundle is injected' },
  'cert-untrusted': {
    until: 'had a certificate that the bundle trusts',
    step: 'tls',
    readiness: 'the bundle trusts its certificate',
  },
  'cert-name-mismatch': {
    until: 'had the right certificate',
    step: 'tls',
    readiness: 'its certificate is in place and the bundle is injected',
  },
};

/** A fault that is over sooner than this is only the edge between two others. */
const SHORTEST_PHASE_MS = 200;
/** How calls fail at a pod that has stopped. */
const STOPPED_CODES = ['ready-not-serving', 'service-unreachable', 'connection-timeout'];
const EMPTY = 'no-ready-endpoints';

/** While only terminating pods are in rotation, the fault is that there is no other. */
function withEmptiness({ history }: BackendReport, measure: Measure): Measure {
  const failures = measure.failures.map((failure) => {
    if (!STOPPED_CODES.includes(failure.value.code ?? '')) return failure;
    const lanes = [
      ...history
        .derived()
        .lanes.at(failure.end - 1)
        .values(),
    ];
    const isEmpty = lanes.every(({ says, inRotation }) => says === 'terminating' || !inRotation);
    return isEmpty ? { ...failure, value: { ...failure.value, code: EMPTY } } : failure;
  });
  return { ...measure, failures };
}

/** Why calls failed, the weightiest cause first. `backend` is the backend at the episode's end. */
export function causesOf(fold: Fold, backend: BackendReport, episode: Episode, measured: Measure): Finding[] {
  const measure = withEmptiness(backend, measured);
  const specific = [
    ...readyTooSoon(backend, episode, measure),
    ...stoppedTooSoon(backend, measure),
    ...beforeCrds(backend, measure),
  ];
  const explained = new Set(specific.map(({ finding }) => finding.code));
  if (explained.has('stopped-in-rotation')) {
    for (const code of STOPPED_CODES) explained.add(code);
  }
  // These only say that a real call failed, which any other cause accounts for.
  if (specific.length > 0 || measure.failures.some(({ value }) => value.code === EMPTY)) {
    for (const code of ['sample-failing', 'discovery-failing', 'service-unreachable']) explained.add(code);
  }
  const others = [...groupBy(measure.failures, ({ value }) => value.code ?? '')]
    .filter(([code]) => !explained.has(code))
    .flatMap(([code, failures]) => otherCause(fold, backend, episode, code, failures));
  return [...specific, ...others, ...onlyCounted(backend, measure)]
    .sort((a, b) => b.weightMs - a.weightMs)
    .map(({ finding }) => finding);
}

function onlyCounted(backend: BackendReport, { failedCalls, failures }: Measure): Cause[] {
  if (failedCalls === 0 || failures.length > 0) return [];
  const finding: Finding = {
    code: 'calls-failing',
    severity: 'warning',
    step: 'apiserver',
    summary: 'Real calls failed, though no probe did.',
    observed: `The API server counted ${count(failedCalls, 'failed call')} to ${backend.id}.`,
    consequence: 'Those requests failed, or passed unchecked.',
    fix: {
      text: 'Make readiness wait until the handler can answer. While a pod drains, answer with "Connection: close", since the API server keeps its connections open.',
    },
  };
  return [{ finding, weightMs: 0 }];
}

/** A summary follows a figure in the verdict's sentence, so it had better not begin with one. */
function inWords(amount: number, noun: string): string {
  return count(amount, noun).replace(/^[1-5]\b/, ['One', 'Two', 'Three', 'Four', 'Five'][amount - 1] ?? '');
}

function serverBehind(backend: BackendReport, podKey = ''): Server | undefined {
  return serverOf(backend, backend.history.facts.tables.pod.get(podKey)?.lastKnown(backend.now));
}

function podName({ history }: BackendReport, key: string, at: number): string {
  return history.facts.tables.pod.get(key)?.lastKnown(at)?.name ?? key;
}

function timeFailing({ failures }: Measure, codes: string[]): number {
  return sum(failures, (each) => (codes.includes(each.value.code ?? '') ? lengthOf(each) : 0));
}

/** New pods that failed in rotation and then came to serve with no restart: they only needed more time. */
function readyTooSoon(backend: BackendReport, episode: Episode, measure: Measure): Cause[] {
  const { history } = backend;
  const derived = history.derived();
  const early = derived.lanes.sorted().flatMap(([key, series]) => {
    const served = firstServed(derived, key, measure.to, false);
    const failing = series.between(measure.from, served ?? -Infinity).filter(({ value }) => value.does === 'failing');
    const [first] = failing;
    if (served === undefined || !first || !history.facts.tables.pod.has(key)) return [];
    const { started, ready } = momentsOf(history, key, measure.to);
    const startupMs = served - (started?.at ?? measure.from);
    const readyAt = ready && !ready.reported ? Math.min(ready.at, first.start) : first.start;
    const phases = [...groupBy(failing, ({ value }) => value.code ?? '')];
    const longestMs = Math.max(...phases.map(([, stretches]) => sum(stretches, lengthOf)));
    // Each wait counts from Ready, so the last one leads. Its fix covers the others too.
    return phases.flatMap(([code, stretches]) => {
      const last = stretches.at(-1) ?? first;
      const gapMs = (last === failing.at(-1) ? served : last.end) - readyAt;
      const passing = sum(stretches, lengthOf) < Math.min(longestMs, SHORTEST_PHASE_MS);
      return passing ? [] : [{ key, code, detail: last.value.detail, gapMs, startupMs }];
    });
  });

  return [...groupBy(early, ({ code }) => code)].flatMap(([code, pods]): Cause[] => {
    const awaited = AWAITED[code];
    if (!awaited) return [];
    const server = serverBehind(backend, pods[0]?.key);
    const startupMs = Math.max(...pods.map((pod) => pod.startupMs));
    const gap = duration(sum(pods, ({ gapMs }) => gapMs) / pods.length);
    const readiness = server?.container.readiness;
    const checked =
      server && (readiness ? ` Readiness checks ${describeProbe(readiness)}.` : ' There is no readiness probe.');
    let fix: Fix = {
      text: `Make the readiness probe fail until ${awaited.readiness ?? 'the webhook server listens'}.`,
    };
    if (server) {
      fix = awaited.readiness
        ? delayReadinessFix(backend, server, awaited.readiness, startupMs)
        : waitForPortFix(backend, server, startupMs);
    }
    const finding: Finding = {
      code,
      severity: 'critical',
      step: awaited.step,
      summary:
        pods.length === 1
          ? `A new pod was Ready ${gap} before it ${awaited.until}.`
          : `${inWords(pods.length, 'new pod')} were Ready about ${gap} before they ${awaited.until}.`,
      observed: `${list(pods.map(({ key, gapMs }) => `${podName(backend, key, measure.to)} for ${duration(gapMs)}`))}: ${pods[0]?.detail}.${checked ?? ''}`,
      consequence: `Kubernetes sent calls to pods that could not answer, and ${episode.kind === 'install' ? 'whatever waited for Ready went on too soon' : 'took them as the cue to stop old ones'}.`,
      fix,
    };
    return [{ finding, weightMs: sum(pods, ({ gapMs }) => gapMs) }];
  });
}

function stoppedTooSoon(backend: BackendReport, measure: Measure): Cause[] {
  const stops = abruptStops(backend.history, measure.from, measure.to);
  if (stops.length === 0) return [];
  const server = serverBehind(backend, stops[0]?.key);
  const lanes = backend.history.derived().lanes;
  const failedInRotationMs = sum(stops, ({ key, at }) =>
    sum(lanes.get(key)?.between(at, measure.to) ?? [], (each) => (each.value.does === 'failing' ? lengthOf(each) : 0)),
  );
  const weightMs = failedInRotationMs + timeFailing(measure, ['service-unreachable']);
  const when = ({ afterMs }: (typeof stops)[number]): string =>
    afterMs > 0 ? `${duration(afterMs)} after leaving` : 'before leaving';
  const finding: Finding = {
    code: 'stopped-in-rotation',
    severity: weightMs > 0 ? 'critical' : 'warning',
    step: 'endpoints',
    summary: `${inWords(stops.length, 'old pod')} stopped serving while calls could still be sent to ${stops.length === 1 ? 'it' : 'them'}.`,
    observed: `${list(stops.map((stop) => `${podName(backend, stop.key, stop.at)} stopped ${when(stop)} the endpoints`))}.`,
    consequence:
      'kube-proxy follows the endpoints up to a second late, and calls sent in that time are refused or lost.',
    fix: server ? drainFix(backend, server) : { text: 'Keep serving for 5 s after the pod is told to stop.' },
  };
  // A stop that is followed by an empty Service matters less than the emptiness.
  return [{ finding, weightMs: timeFailing(measure, [EMPTY]) > 0 ? 0 : weightMs }];
}

function beforeCrds(backend: BackendReport, { readyBeforeCrdsMs }: Measure): Cause[] {
  if (readyBeforeCrdsMs === 0) return [];
  const crds = [...backend.state.target.values()].flatMap((target) =>
    target.conversion ? [target.configuration] : [],
  );
  const finding: Finding = {
    code: 'ready-before-crds',
    severity: 'critical',
    step: 'configuration',
    summary: `Its pods were Ready about ${duration(readyBeforeCrdsMs)} before its CRDs existed.`,
    observed: `${list(crds)} appeared after the first pod was Ready.`,
    consequence: 'Whatever waited for Ready went on too soon, and found no such resource.',
    fix: {
      text: 'Add a startup probe on a path that fails until the CRDs are Established. A period of 3 s, a timeout of 3 s and 20 failures allow a plain 60 s.',
    },
  };
  return [{ finding, weightMs: readyBeforeCrdsMs }];
}

/** For any other fault, what the rules said while it lasted. */
function otherCause(
  fold: Fold,
  backend: BackendReport,
  episode: Episode,
  code: string,
  failures: Stretch<Health>[],
): Cause[] {
  const longest = maxBy(failures, lengthOf);
  const then = longest && new Scene(fold, longest.end - 1).backend(backend.id);
  if (!then) return [];
  const weightMs = sum(failures, lengthOf);
  const finding = then.targets.flatMap(({ findings }) => findings).find((each) => each.code === code);
  if (code !== EMPTY) return finding ? [{ finding, weightMs }] : [];

  const emptied =
    episode.owners.length > 0 && episode.kind !== 'install'
      ? serversOf(then).flatMap((server) => canEmpty(then, server) ?? [])
      : [];
  const weakSpots = [...emptied, ...(episode.kind === 'churn' ? singleReplica(then) : [])];
  const proven = weakSpots.map((weakSpot): Cause => ({ finding: { ...weakSpot, severity: 'critical' }, weightMs }));
  // The weak spot is the cause if the pods came back by themselves. If they have not, why not matters more.
  const recovered = !isFailing(backend.worst.status);
  return finding && !(recovered && proven.length > 0) ? [{ finding, weightMs }, ...proven] : proven;
}
