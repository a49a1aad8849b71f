import { maxBy } from '../collections';
import { isFailing, worstStatus } from '../model/finding';
import { asItFails, impactOf } from '../rules/consequence';
import type { BackendReport, TargetReport } from '../rules/scene';
import { capitalize, count, list } from '../text';
import type { Headline } from '../wire/common';
import { hidesTargets, type Moment } from './moment';
import { leadFinding } from './summaries';

/** Most summaries begin with a name, whose case must stay. */
function asClause(summary: string): string {
  return summary.replace(/^(The|A|Some|All|Its|Discovery) /, (word) => word.toLowerCase());
}

/** "Creating Pods is blocked in 41 namespaces: policy-webhook serves an expired certificate." */
export function failureSentence(backend: BackendReport, report: TargetReport): string {
  const { target, health } = report;
  const summary = leadFinding([report])?.summary ?? `${health.detail}.`;
  if (health.soft === 'stall') return `Discovery of ${target.api?.group}/${target.api?.version} is slow to answer.`;
  return `${capitalize(impactOf(asItFails(report), backend.cluster, health.status === 'degraded'))}: ${asClause(summary)}`;
}

/** What a view says in place of its answer when there is nothing fresh behind it. */
export function unlessFresh({ meta }: Moment, headline: Headline): Headline {
  const { state, since, message } = meta.freshness;
  if (state === 'live') return headline;
  if (state === 'starting') return { status: 'unknown', text: 'Reading the cluster.' };
  if (state === 'off') return { status: 'unknown', text: 'Nothing was observed at this time.' };
  return {
    status: 'unknown',
    text: since ? `As last seen. ${headline.text}` : (message ?? 'The API server is away.'),
  };
}

export function harmOfWorst({ targets: [worst] }: BackendReport): number {
  return worst?.harm ?? 0;
}

export function overallHeadline(moment: Moment, backends: BackendReport[]): Headline {
  const targets = backends.flatMap((backend) => backend.targets);
  const hidden = hidesTargets(moment.meta.denied);
  const status = worstStatus([...targets.map(({ health }) => health.status), hidden ? 'unknown' : 'inactive']);
  const failing = backends.filter(({ worst }) => isFailing(worst.status));
  const lead = maxBy(failing, harmOfWorst);
  if (lead?.targets[0]) {
    const more =
      failing.length > 1 ? ` ${count(failing.length - 1, 'more backend is', 'more backends are')} failing.` : '';
    return unlessFresh(moment, { status, text: failureSentence(lead, lead.targets[0]) + more });
  }

  const serving = targets.filter(({ health }) => health.status === 'serving').length;
  const unknown = targets.filter(({ health }) => health.status === 'unknown').length;
  const unseen = [
    ...(unknown > 0 ? [count(unknown, 'target')] : []),
    ...(hidden ? [unknown > 0 ? 'any that it may not list' : 'targets that it may not list'] : []),
  ];
  const warning = targets.flatMap(({ findings }) => findings).find(({ severity }) => severity === 'warning');
  let text = serving === 1 ? 'The one active target is serving.' : `All ${serving} active targets are serving.`;
  if (serving === 0) text = 'The API server calls no webhook and no aggregated API.';
  const seen = serving > 0 ? `${count(serving, 'target is', 'targets are')} serving. ` : '';
  if (unseen.length > 0) text = `${seen}Hookline cannot tell about ${list(unseen, 2, 'or')}.`;
  return unlessFresh(moment, { status, text: warning ? `${text} ${warning.summary}` : text });
}
