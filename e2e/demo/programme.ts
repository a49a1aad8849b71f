import { SCENARIOS, type Scenario, type ScenarioName } from '@/e2e/stories/scenarios';
import type { Rollout } from '@/lib/wire/rollout';

export interface Act {
  scenario: Scenario;
  namespace: string;
  name: string;
  title: string;
  about: string;
}

type Story = [broken: ScenarioName, namespace: string, name: string, fault: string, cure: string];

const STORIES: Story[] = [
  [
    'unsynced',
    'tenancy',
    'hierarchy',
    'The readiness probe proves only that the server listens. Until its cache is synced, the handler denies every request with code 503.',
    'The same upgrade, but a pod is not Ready until its cache is synced, so the old pods stay until the new ones can answer.',
  ],
  [
    'wrong-port',
    'load-balancer',
    'address-pools',
    'The readiness probe reads the metrics port, so each new pod turns Ready before its webhook server listens.',
    'The same upgrade, with the readiness probe on the port of the webhook server itself.',
  ],
  [
    'late-bundle',
    'fleet',
    'cluster-registry',
    'The controller is Ready at once, and only later makes its certificate and writes the CA into its webhook configuration.',
    'The same install, but the pod is not Ready until the CA bundle is in place, so a script that waits for it is safe.',
  ],
  [
    'late-crds',
    'databases',
    'operator',
    'The operator has no startup probe, so it claims to be Ready before the CRDs that it converts exist.',
    'The same install, with a startup probe that gives the CRDs a plain 60 s to arrive.',
  ],
  [
    'blips',
    'monitoring',
    'metrics-api',
    'While its node is cordoned, an aggregated API fails twice: a short burst of 503, and then a stall. Neither is an outage.',
    'With two replicas that drain, a pod is evicted and no request fails.',
  ],
];

/** The demo's chapters, in order: each story broken, then mended. */
export const PROGRAMME: Act[] = STORIES.flatMap(([broken, namespace, name, fault, cure], index) => {
  const [scenario, mended]: Scenario[] = [SCENARIOS[broken], SCENARIOS[`${broken}-mended`]];
  return [
    { scenario, namespace, name, title: `${index + 1}. ${scenario.title}`, about: fault },
    {
      scenario: mended,
      namespace,
      name: `${name}-mended`,
      title: `${index + 1}. Mended: ${mended.title}`,
      about: cure,
    },
  ];
});

/** The verdict, and the code that leads it. */
export function outcomeOf({ verdict, findings }: Rollout): { verdict: string; code?: string } {
  return { verdict, code: findings.find(({ severity }) => severity !== 'advice')?.code };
}

export function expectedOf({ scenario: { verdict, code } }: Act): { verdict?: string; code?: string } {
  return { verdict, code: verdict === 'clean' ? undefined : code };
}
