import { type BackendState, SINGLE, type Via } from '../model/facts';
import type { Target } from '../model/target';
import { capitalize } from '../text';
import type { Depth } from './answer';
import type { Health } from './judgement';

export const DEPTH_WORDS: Record<Depth, string> = {
  tls: 'TLS verified, handler not tested',
  path: 'TLS verified and path found, handler not tested',
  review: 'TLS verified and a dry-run review answered',
  discovery: 'Discovery answered through the API server',
  sample: 'A dry-run write passed through the API server',
};

/** Only pods have ports to forward. */
export function viaOf({ sight, endpoint }: BackendState): Via | undefined {
  const endpoints = [...endpoint.values()];
  return endpoints.length > 0 && !endpoints.some(({ pod }) => pod) ? 'direct' : sight.get(SINGLE)?.via;
}

export function vantageOf(via: Via | undefined): string {
  return via === 'port-forward' ? 'by port-forward' : 'directly';
}

/** How deep a status goes and where it was seen from. */
export function evidenceOf(target: Target, { status, depth, detail }: Health, state: BackendState): string {
  if (status === 'inactive') return `Never called: ${target.dormant}`;
  const vantage = vantageOf(viaOf(state));
  if (!depth)
    return status === 'unknown' ? capitalize(detail ?? '') : `${capitalize(detail ?? '')} (probing ${vantage})`;
  return depth === 'discovery' || depth === 'sample' ? DEPTH_WORDS[depth] : `${DEPTH_WORDS[depth]} (probed ${vantage})`;
}
