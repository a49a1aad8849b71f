import { maxBy } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { laneName } from '../health/lanes';
import type { Certificate } from '../model/certificate';
import { probeKey } from '../model/probe';
import { SECOND } from '../text';

export interface NewChain {
  at: number;
  /** Of the pod or address that serves it. */
  name: string;
  chain: Certificate[];
  /** What it served until then, or else what the backend last did. */
  before?: Certificate[];
}

/** A chain is new when its endpoint served another before, or when no endpoint had served it. */
export function newChains({ facts }: BackendHistory, to: number): NewChain[] {
  const { probe, chain, pod, endpoint } = facts.tables;
  const served = [...endpoint.keys()]
    .sort()
    .flatMap((key) =>
      (probe.get(probeKey('tls', key))?.entries ?? []).flatMap(({ at, value }) =>
        value?.chain && at <= to ? [{ at, key, id: value.chain, firstProbe: value.slackMs === undefined }] : [],
      ),
    )
    .sort((a, b) => a.at - b.at);
  const seen = new Set<string>();
  const lastOf = new Map<string, { at: number; id: string }>();
  const opening = (served[0]?.at ?? 0) + SECOND;
  const certificatesOf = (id: string): Certificate[] => chain.get(id)?.lastKnown(to) ?? [];
  return served.flatMap(({ at, key, id, firstProbe }) => {
    const own = lastOf.get(key);
    const isNew = own ? own.id !== id : !seen.has(id) && (at > opening || !firstProbe);
    const before = isNew ? (own ?? maxBy(lastOf.values(), (each) => each.at)) : undefined;
    seen.add(id);
    lastOf.set(key, { at, id });
    if (!isNew) return [];
    const name = laneName(pod.get(key)?.lastKnown(at), endpoint.get(key)?.lastKnown(at));
    return [{ at, name, chain: certificatesOf(id), before: before && certificatesOf(before.id) }];
  });
}
