import { EVERYDAY_RESOURCES } from '../../match/builtin';
import { callsFor } from '../../match/match';
import { selectNamespaces } from '../../match/namespaces';
import { pluralOf, verbOf } from '../../match/reach';
import type { AdmissionRequest } from '../../match/request';
import { versionsOf } from '../../match/resources';
import { takesSomeVersion } from '../../match/rules';
import { DEADLINE_SECONDS, slowestPath, worstWaitSeconds } from '../../match/wait';
import { memo } from '../../memo';
import type { ClusterState } from '../../model/facts';
import type { Target } from '../../model/target';
import { capitalize, list } from '../../text';
import type { SetupRule } from '../rule';
import { webhookFix } from '../webhook-patches';

interface Overrun {
  request: AdmissionRequest;
  called: Target[];
  /** The webhooks that fail open outlast the deadline by themselves. */
  defeatsIgnore: boolean;
}

/** A project's own resources are left out: a long wait there harms no one else. So are objects that must opt in. */
const REQUESTS = EVERYDAY_RESOURCES.flatMap((resource) =>
  (['CREATE', 'UPDATE', 'DELETE'] as const).map((operation) => ({
    ...resource,
    operation,
    namespace: 'any',
    labels: {},
  })),
);

/** The namespaces in which a different set of these webhooks is called, each with that set. */
function distinctNamespaces(targets: Target[], cluster: ClusterState): [string, Target[]][] {
  const names = [...cluster.namespace.keys()];
  const selected = names.map((): number[] => []);
  for (const [index, { admission }] of targets.entries()) {
    const { taken } = selectNamespaces(cluster, admission?.namespaceSelector ?? {});
    for (let at = taken.indexOf(1); at >= 0; at = taken.indexOf(1, at + 1)) selected[at]?.push(index);
  }
  const sets = new Map<string, [string, Target[]]>();
  for (const [at, indexes] of selected.entries()) {
    const key = indexes.join();
    if (!sets.has(key)) sets.set(key, [names[at] ?? '', indexes.flatMap((index) => targets[index] ?? [])]);
  }
  return [...sets.values()];
}

function findOverruns(allTargets: readonly Target[], cluster: ClusterState): Map<Target, Overrun> {
  const overruns = new Map<Target, Overrun>();
  const places = new Map<string, [string, Target[]][]>();
  const isOver = (targets: Target[]): boolean => worstWaitSeconds(targets) > DEADLINE_SECONDS;
  for (const anywhere of REQUESTS) {
    const takers = allTargets.filter(
      ({ admission, dormant }) =>
        !dormant && admission?.rules.some((rule) => takesSomeVersion(rule, anywhere, anywhere)),
    );
    if (!isOver(takers)) continue;
    const key = takers.map(({ id }) => id).join();
    const sets = places.get(key) ?? distinctNamespaces(takers, cluster).filter(([, targets]) => isOver(targets));
    places.set(key, sets);
    for (const [namespace, targets] of sets) {
      const request = { ...anywhere, namespace };
      const called = callsFor(targets, request, cluster).flatMap((call) =>
        call.verdict === 'yes' ? [call.target] : [],
      );
      if (!isOver(called)) continue;
      const open = called.filter(({ admission }) => admission?.failurePolicy === 'Ignore');
      const defeatsIgnore = isOver(open);
      const overrun = { request, called: defeatsIgnore ? open : called, defeatsIgnore };
      for (const target of slowestPath(overrun.called)) {
        if (!overruns.has(target) || (defeatsIgnore && !overruns.get(target)?.defeatsIgnore))
          overruns.set(target, overrun);
      }
    }
  }
  return overruns;
}

const overrunsOf = memo((cluster: ClusterState) =>
  memo((targets: readonly Target[]) => findOverruns(targets, cluster)),
);

export const timeoutBudget: SetupRule = (backend, target) => {
  const overrun = overrunsOf(backend.cluster)(backend.allTargets).get(target);
  if (!overrun) return [];
  const { request, called, defeatsIgnore } = overrun;
  const [served] = versionsOf(backend.cluster.api, request.group, request.resource);
  const path = slowestPath(called);
  const fair = Math.max(1, Math.floor((DEADLINE_SECONDS - 1) / path.length));
  const text = `Shorten these timeouts until they add up to less than ${DEADLINE_SECONDS} s, such as to ${fair} s each.`;
  return [
    {
      code: 'timeout-budget',
      severity: defeatsIgnore ? 'warning' : 'advice',
      step: 'configuration',
      summary: `${capitalize(verbOf(request.operation))} ${served ? pluralOf(served) : request.resource} in ${request.namespace} can wait ${worstWaitSeconds(called)} s for webhooks, past the API server's deadline of ${DEADLINE_SECONDS} s.`,
      observed: `In turn: ${list(
        path.map(({ name, timeoutSeconds }) => `${name} (${timeoutSeconds} s)`),
        8,
      )}.`,
      consequence: defeatsIgnore
        ? 'If they all hang, the request fails although each of them is set to fail open.'
        : 'If they are all slow, the request times out with an error that names no webhook.',
      fix: target.timeoutSeconds > fair ? webhookFix(backend, target, text, { timeoutSeconds: fair }) : { text },
    },
  ];
};
