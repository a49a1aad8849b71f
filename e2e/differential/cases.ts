import { type Call, eventually, request, Sandbox, type Target } from '@/e2e/lab';
import { addressSetups } from './addresses';
import { certificateSetups } from './certificates';
import { handlerSetups } from './handlers';
import { routingSetups } from './routing';
import type { RealStatus, Setup } from './setup';

export const setups: Setup[] = [...routingSetups, ...addressSetups, ...handlerSetups, ...certificateSetups];

/** What real calls through the API server showed. */
export interface Truth {
  status: RealStatus;
  /** The API server's words for each call that failed. Failing open, it says nothing. */
  errors: string[];
}

export interface Case {
  setup: Setup;
  target: Target;
}

// All 24 calls miss one endpoint of two once in eight million runs.
const CALLS_WHEN_REPLICATED = 24;
const AT_ONCE = 12;

async function mapFewAtOnce<T, R>(items: T[], work: (item: T, index: number) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item, index);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return results;
}

/** Builds the set-ups side by side. Closing the sandbox removes them. */
export async function install(sandbox: Sandbox, chosen: Setup[] = setups): Promise<Case[]> {
  const mutualTls = await Sandbox.open('mutual-tls');
  sandbox.defer(() => mutualTls.close());
  const shared = {
    service: false,
    container: {
      readinessProbe: {
        httpGet: { path: '/readyz', port: 'health' },
        periodSeconds: 2,
        timeoutSeconds: 2,
        failureThreshold: 30,
      },
    },
  } as const;
  const [onePod, twoPods] = await Promise.all([
    sandbox.pods('one-pod', shared),
    sandbox.pods('two-pods', { ...shared, replicas: 2 }),
  ]);
  return mapFewAtOnce(chosen, async (setup, index) => {
    const target = await setup.build({ sandbox, name: `case${index}`, onePod, twoPods, mutualTls });
    return { setup, target };
  });
}

export function measureAll(cases: Case[]): Promise<Truth[]> {
  return mapFewAtOnce(cases, measure);
}

/** Waits for the controllers and kube-proxy to catch up. A case that never does is left for its test to report. */
export async function settle(cases: Case[]): Promise<void> {
  let unsettled = cases;
  const settled = async (): Promise<boolean> => {
    const truths = await measureAll(unsettled);
    unsettled = unsettled.filter(({ setup }, index) => !isAsClaimed(setup, truths[index]));
    return unsettled.length === 0;
  };
  await eventually(settled, { everyMs: 500, timeoutMs: 60_000 }).catch(() => undefined);
}

function isAsClaimed({ real, words = /./ }: Setup, truth?: Truth): boolean {
  return truth?.status === real && truth.errors.every((error) => words.test(error));
}

export async function measure({ setup, target }: Case): Promise<Truth> {
  const calls = await Promise.all(
    Array.from({ length: setup.replicated ? CALLS_WHEN_REPLICATED : 2 }, () => target.call()),
  );
  const errors = calls.filter((call) => !call.ok).map((call) => call.error ?? '');
  const answered = calls.filter((call) => wasAnswered(target, call)).length;
  if (answered === 0) return { status: errors.length > 0 || failsOpen(target) ? 'down' : 'inactive', errors };
  if (answered < calls.length) return { status: 'degraded', errors };
  // In client-go's words: raw requests pass, and kubectl cannot find the group's resources.
  if (await isStale(target))
    return { status: 'degraded', errors: [`stale GroupVersion discovery: ${target.backend.group}/v1`] };
  return { status: 'serving', errors };
}

function wasAnswered({ kind, backend }: Target, call: Call): boolean {
  if (!call.ok || kind === 'apiservice') return call.ok;
  if (kind === 'conversion') return backend.record('call').some(({ at }) => at >= call.start);
  return call.answeredBy !== undefined;
}

function failsOpen({ manifest }: Target): boolean {
  return Array.isArray(manifest.webhooks) && manifest.webhooks[0].failurePolicy === 'Ignore';
}

async function isStale({ kind, backend }: Target): Promise<boolean> {
  if (kind !== 'apiservice') return false;
  const headers = { Accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
  const groups: { metadata: { name: string }; versions: { freshness: string }[] }[] = JSON.parse(
    (await request('GET', '/apis', { headers })).body,
  ).items;
  return groups.find(({ metadata }) => metadata.name === backend.group)?.versions[0]?.freshness !== 'Current';
}
