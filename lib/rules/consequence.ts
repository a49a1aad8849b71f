import { isDenial, type Judgement } from '../health/judgement';
import { namesIn, type Selection, selectNamespaces } from '../match/namespaces';
import { type Interception, interceptionsOf } from '../match/reach';
import type { Surroundings } from '../match/request';
import { isEmpty } from '../match/selectors';
import type { Admission, Target } from '../model/target';
import { list } from '../text';

function placeOf(admission: Admission, selection: Selection): string {
  const { count, names } = selection;
  if (names.length === 0) return isEmpty(admission.namespaceSelector) ? 'every namespace' : 'the namespaces it selects';
  if (count === 1) return `namespace ${namesIn(selection, 'taken', 1)[0]}`;
  // A condition may spare a namespace too.
  if (admission.matchConditions.length > 0) return `up to ${count} namespaces`;
  return `${count === names.length ? 'all ' : ''}${count} namespaces`;
}

function admissionImpact(admission: Admission, cluster: Surroundings, partly: boolean): string {
  const selection = selectNamespaces(cluster, admission.namespaceSelector);
  const nowhere = selection.count === 0 && selection.names.length > 0;
  const intercepted = interceptionsOf(admission, cluster);
  const reachable = intercepted.filter(({ scope }) => !nowhere || scope !== 'namespaced');
  const [lead] = reachable;
  const outcome = admission.failurePolicy === 'Fail' ? 'blocked' : 'unchecked';
  if (!lead) {
    return `no request is ${outcome} yet (${intercepted.length > 0 ? 'it selects no namespace' : 'its rules take none'})`;
  }

  const isPlaced = ({ scope }: Interception): boolean => !nowhere && (scope === 'namespaced' || scope === 'both');
  const alike = reachable.filter((each) => each.doing === lead.doing && isPlaced(each) === isPlaced(lead));
  const names = new Set(alike.map(({ what }) => what));
  const selective = !isEmpty(admission.namespaceSelector) && alike.some(({ scope }) => scope === 'own');
  let what = lead.what.startsWith('anything') ? lead.what : list(names, 2).replace(/ more$/, ' more kinds');
  if (nowhere && lead.scope === 'both') what = 'cluster-scoped objects';
  if (selective || !isEmpty(admission.objectSelector))
    what = `some ${what.replace(/^anything( cluster-scoped)?/, '$1 objects').trim()}`;

  const others = reachable.some((each) => each.served && !alike.includes(each)) ? ', among other requests,' : '';
  const certain = admission.matchConditions.length === 0 && lead.served;
  const verb = outcome === 'blocked' ? (certain ? 'is' : 'may be') : certain ? 'goes' : 'may go';
  const place = isPlaced(lead) ? ` in ${placeOf(admission, selection)}` : '';
  return `${lead.doing} ${what}${others} ${verb} ${partly ? 'partly ' : ''}${outcome}${place}`;
}

/** A target as its denials make it act: no failure policy forgives those. */
export function denying(target: Target): Target {
  return { ...target, admission: target.admission && { ...target.admission, failurePolicy: 'Fail' } };
}

export function asItFails({ target, health }: Pick<Judgement, 'target' | 'health'>): Target {
  return isDenial(health) ? denying(target) : target;
}

/** Ranks failures: what is sure to block Pods, then other requests, what may block some, and what blocks no request. */
export function harmOf({ admission }: Target, cluster: Surroundings): number {
  if (!admission) return 1;
  if (admission.failurePolicy === 'Ignore') return 0;
  const [lead] = interceptionsOf(admission, cluster);
  const isSure = isEmpty(admission.objectSelector) && selectNamespaces(cluster, admission.namespaceSelector).count > 0;
  return lead?.served && isSure ? 3 + lead.weight : 2;
}

/** What a failure of this target does to users, as a clause. `partly` is for one that fails only some calls. */
export function impactOf(target: Target, cluster: Surroundings, partly: boolean): string {
  const degree = partly ? 'partly ' : '';
  if (target.admission) return admissionImpact(target.admission, cluster, partly);
  return target.api
    ? `the API ${target.api.group}/${target.api.version} is ${degree}unavailable`
    : `reading and writing ${target.configuration} across versions is ${degree}blocked`;
}
