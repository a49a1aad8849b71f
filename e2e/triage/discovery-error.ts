import type { V1Namespace } from '@kubernetes/client-node';
import { eventually, get, remove, type Sandbox } from '@/e2e/lab';

/**
 * Deletes a namespace, which then cannot go while an aggregated API fails, and gives the controller's complaint.
 * It is client-go's wording, as Helm and Argo CD print it too. kubectl 1.34 prints none.
 */
export async function discoveryError(sandbox: Sandbox): Promise<{ namespace: string; error: string }> {
  const namespace = `${sandbox.namespace}-doomed`;
  const doomed = await sandbox.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await remove(doomed);
  const error = await eventually(async () => {
    const { status } = await get<V1Namespace>(doomed);
    return status?.conditions?.find(({ reason }) => reason === 'DiscoveryFailed')?.message ?? false;
  });
  return { namespace, error };
}
