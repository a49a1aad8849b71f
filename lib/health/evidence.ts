import type { Sight } from '../model/facts';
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

export function vantageOf(sight: Sight | undefined): string {
  return sight?.via === 'port-forward' ? 'by port-forward' : 'directly';
}

/** How deep a status goes and where it was seen from. */
export function evidenceOf(target: Target, { status, depth, detail }: Health, sight: Sight | undefined): string {
  if (status === 'inactive') return `Never called: ${target.dormant}`;
  const vantage = target.address.type === 'url' ? 'directly' : vantageOf(sight);
  if (!depth)
    return status === 'unknown' ? capitalize(detail ?? '') : `${capitalize(detail ?? '')} (probing ${vantage})`;
  return depth === 'discovery' || depth === 'sample' ? DEPTH_WORDS[depth] : `${DEPTH_WORDS[depth]} (probed ${vantage})`;
}
