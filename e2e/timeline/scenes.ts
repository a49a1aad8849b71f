import type { Locator, Page } from '@playwright/test';
import { eventually, type PodBackend, type PodOptions, type Sandbox, type Served } from '@/e2e/lab';
import type { Rollout, RolloutsView } from '@/lib/wire/rollout';

/** Pods whose readiness probe passes well before their server listens. */
export const READY_TOO_SOON: PodOptions = { behaviour: { ready: 'always', listenAfterMs: 10_000, drainMs: 4000 } };

/** Two healthy pods behind a webhook. Start Hookline afterwards, or their first install is a rollout too. */
export async function healthyWebhook(
  sandbox: Sandbox,
  name = 'policy-webhook',
): Promise<{ backend: PodBackend; target: string }> {
  const backend = await sandbox.pods(name, { replicas: 2, behaviour: { drainMs: 4000 } });
  const target = await sandbox.target('validating', backend);
  await target.serving();
  return { backend, target: target.id };
}

/** The newest rollout in a namespace that began after `since`, once it has reached `stage`. */
export function rolloutSince(
  hookline: Served,
  namespace: string,
  since: number,
  stage: 'begun' | 'ended',
): Promise<Rollout> {
  return eventually(async () => {
    const { rollouts } = await hookline.json<RolloutsView>('/api/v1/rollouts');
    const rollout = rollouts.find((found) => found.namespace === namespace && Date.parse(found.start) >= since);
    return rollout && (stage === 'begun' || rollout.end !== null) ? rollout : false;
  });
}

export function chart(page: Page): Locator {
  return page.getByRole('application', { name: 'Timeline chart' });
}

/** The captions on the pods' failing bars. */
export function gaps(scope: Locator): Locator {
  return scope.locator('[data-row=pods] .tl-on-down');
}
