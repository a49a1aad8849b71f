import { type Call, compareCallOrder, matchRequest, NOT_IN_RULES } from '../match/match';
import { pluralOf, verbOf } from '../match/reach';
import { type AdmissionRequest, isNamespaceObject } from '../match/request';
import { type Served, servedNamed } from '../match/resources';
import { DEADLINE_SECONDS, worstWaitSeconds } from '../match/wait';
import type { ClusterState } from '../model/facts';
import { isFailing, worstStatus } from '../model/finding';
import { backendId, type Target } from '../model/target';
import { capitalize, count, list } from '../text';
import type { Headline } from '../wire/common';
import type { RequestCall, RequestView } from '../wire/reach';
import type { ViewQuery } from '../wire/views';
import { unlessFresh } from './headline';
import { hidesTargets, type Moment } from './moment';
import { firstFew } from './reach';

const SUGGESTED = 30;

/** As kubectl takes it: `pods`, `Deployment`, `deployments.apps`, `widgets.v2.example.com`. The core group wins. */
function resolve(text: string, { api }: ClusterState): Served | undefined {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const suffix = rest.join('.');
  const found = servedNamed(api, '*').filter(
    (each) =>
      (each.name === name || each.kind.toLowerCase() === name) &&
      ['', each.group, each.group ? `${each.version}.${each.group}` : each.version].includes(suffix),
  );
  const stable = found.filter(({ version }) => /^v\d+$/.test(version));
  return found.find(({ group }) => !group) ?? stable[0] ?? found[0];
}

function suggest(names: Iterable<string>, typed: string): string[] {
  return [...new Set(names)].filter((name) => name.includes(typed.toLowerCase())).slice(0, SUGGESTED);
}

function resourceNames({ api }: ClusterState): string[] {
  return servedNamed(api, '*').flatMap(({ name, group, subresources }) => {
    const full = group ? `${name}.${group}` : name;
    return [full, ...subresources.map((part) => `${full}/${part.name}`)];
  });
}

/** A request can fail at the resource's own server or converter too, whatever admission says. */
function othersNeeded(targets: readonly Target[], { group, version, resource }: AdmissionRequest): Call[] {
  return targets.flatMap((target): Call[] => {
    const { api, conversion, dormant } = target;
    if (api?.group === group && api.version === version) return [{ target, verdict: 'yes', reasons: [] }];
    const converts = !dormant && conversion?.group === group && conversion.plural === resource;
    return converts ? [{ target, verdict: 'may', reasons: ['the versions that are asked for and stored'] }] : [];
  });
}

function headlineOf({ scene, meta }: Moment, doing: string, calls: RequestCall[]): Headline {
  const hidden = hidesTargets(meta.denied);
  const failing = calls.filter(({ status }) => isFailing(status));
  const closed = failing.filter((call) => !scene.failsOpen(call));
  const sure = closed.filter(({ verdict }) => verdict === 'yes');
  const culprits = [sure, closed, failing].find((each) => each.length > 0);
  if (culprits) {
    const status = worstStatus(culprits.map((call) => call.status));
    const certain = culprits.some(({ verdict }) => verdict === 'yes');
    const degree = status === 'down' ? '' : 'partly ';
    const outcome =
      closed.length > 0
        ? `${certain ? 'is' : 'may be'} ${degree}blocked`
        : `${certain ? 'goes' : 'may go'} ${degree}unchecked`;
    return {
      status,
      text: `${doing} ${outcome}: ${list(culprits.map(({ name }) => name))} ${culprits.length === 1 ? 'is' : 'are'} failing.`,
    };
  }
  const doubtful = calls.filter(({ verdict }) => verdict === 'may').length;
  const unknown = calls.filter(({ status }) => status === 'unknown').map(({ name }) => name);
  const certain = calls.length - doubtful;
  const called = `${doing} calls ${certain === 0 ? 'no webhook' : count(certain, 'webhook')}`;
  const opening =
    doubtful === 0
      ? `${called}.`
      : certain === 0
        ? `${doing} may call ${count(doubtful, 'webhook')}.`
        : `${called}, and may call ${doubtful} more.`;
  if (hidden) unknown.push('webhooks that it may not list');
  if (unknown.length > 0) return { status: 'unknown', text: `${opening} Hookline cannot tell about ${list(unknown)}.` };
  if (calls.length === 0) return { status: 'inactive', text: opening };
  return { status: 'serving', text: `${opening} ${calls.length === 1 ? 'It is' : 'All are'} serving.` };
}

export function requestView(moment: Moment, query: ViewQuery<'request'>): RequestView {
  const { scene, meta } = moment;
  const { cluster } = scene;
  const { operation, namespace, labels, user } = query;
  const [name = '', subresource] = query.resource.split('/');
  const served = resolve(name, cluster);
  const own = served !== undefined && isNamespaceObject({ group: served.group, resource: served.name });
  const base = {
    meta,
    deadlineSeconds: DEADLINE_SECONDS,
    namespaced: !served || served.namespaced || own,
    suggestions: {
      resources: suggest(resourceNames(cluster), query.resource),
      namespaces: suggest(cluster.namespace.keys(), namespace),
    },
  };
  const unanswered = (text: string): RequestView => ({
    ...base,
    headline: unlessFresh(moment, { status: 'unknown', text }),
    calls: [],
    skipped: firstFew([]),
    worstWaitSeconds: 0,
  });
  if (!served || (subresource !== undefined && !served.subresources.some((part) => part.name === subresource))) {
    return unanswered(`The cluster serves no resource ${query.resource}.`);
  }
  if (served.namespaced && cluster.namespace.size > 0 && !cluster.namespace.has(namespace)) {
    return unanswered(`There is no namespace ${namespace}.`);
  }

  const { group, version } = served;
  const request: AdmissionRequest = {
    operation,
    group,
    version,
    resource: served.name,
    subresource,
    labels,
    namespace: served.namespaced ? namespace : undefined,
    name: own ? namespace : undefined,
    user: user ? { username: user } : undefined,
  };
  const matches = scene.allTargets
    .filter(({ dormant }) => !dormant)
    .map((target) => ({ target, ...matchRequest(target, request, cluster) }))
    .filter(({ reasons }) => reasons[0] !== NOT_IN_RULES)
    .sort((a, b) => compareCallOrder(a.target, b.target));
  const rowOf = ({ target, verdict, reasons }: Call): RequestCall => {
    const { id, kind, name, configuration, timeoutSeconds, admission } = target;
    const backend = backendId(target.address);
    return {
      ...{ id, kind, name, configuration, timeoutSeconds, backend, verdict, reasons },
      status: scene.backend(backend)?.judgements.get(id)?.health.status ?? 'unknown',
      failurePolicy: admission?.failurePolicy ?? 'Fail',
      reinvoked: admission?.reinvocationPolicy === 'IfNeeded',
    };
  };
  const called = matches.filter(({ verdict }) => verdict !== 'no');
  const skipped = firstFew(matches.filter(({ verdict }) => verdict === 'no'));
  const calls = [...called, ...othersNeeded(scene.allTargets, request)].map(rowOf);
  const what = subresource ? `${served.name}/${subresource}` : own ? `the namespace ${namespace}` : pluralOf(served);
  const doing = `${capitalize(verbOf(operation))} ${what}${served.namespaced ? ` in ${namespace}` : ''}`;
  return {
    ...base,
    headline: unlessFresh(moment, headlineOf(moment, doing, calls)),
    calls,
    skipped: { ...skipped, first: skipped.first.map(rowOf) },
    worstWaitSeconds: worstWaitSeconds(called.map(({ target }) => target)),
  };
}
