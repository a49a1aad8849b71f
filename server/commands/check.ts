import { isFailing, rankFindings } from '@/lib/model/finding';
import type { Target } from '@/lib/model/target';
import { matchesPattern } from '@/lib/model/target-pattern';
import { list, MINUTE } from '@/lib/text';
import { render } from '@/lib/views';
import { hidesTargets } from '@/lib/views/moment';
import type { TargetReport } from '@/lib/wire/health';
import { reviewPolicy, startLive, until } from '@/server/live';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { EXIT, findingsInWords, label, plain, printJson } from './output';

/** Twice the longest timeout that a webhook can have. What has no answer by then is `unknown`. */
const LIMIT_MS = MINUTE;

export async function check(patterns: string[], settings: Settings, { json }: { json?: boolean }): Promise<number> {
  const wants = (target: Pick<Target, 'id' | 'name' | 'configuration'>): boolean =>
    patterns.length === 0 || patterns.some((pattern) => matchesPattern(pattern, target));
  const live = await startLive({
    settings,
    wants,
    pace: 'rest',
    once: true,
    reviews: reviewPolicy(settings, 'until-answered', false),
  });
  // After a first sync, a stale spell may well pass.
  const isAway = (): boolean =>
    !live.collector.hasSynced && live.journal.fold.observer.entries.at(-1)?.value?.state === 'stale';
  await until(() => (live.collector.isSettled && live.sampler?.isSettled !== false) || isAway(), LIMIT_MS);
  const { meta, targets: all } = render(live.source, 'targets', {});
  live.stop();

  if (meta.freshness.state !== 'live')
    throw new UserError(meta.freshness.message ?? 'The API server did not list its webhooks in time.');
  for (const { verb, resource, namespace } of meta.denied) {
    console.error(`No right to ${verb} ${resource}${namespace ? ` in ${plain(namespace)}` : ''}.`);
  }
  const unmatched = patterns.filter((pattern) => !all.some((target) => matchesPattern(pattern, target)));
  if (unmatched.length > 0) throw new UserError(`No target matches ${list(unmatched, 5, 'or')}.`);

  const targets = all.filter(wants);
  if (json) printJson({ meta, targets });
  else console.log(describeTargets(targets).join('\n'));
  if (targets.some(({ status }) => isFailing(status))) return EXIT.failing;
  const blind =
    targets.some(({ status }) => status === 'unknown') || (patterns.length === 0 && hidesTargets(meta.denied));
  return blind ? EXIT.cannotTell : EXIT.ok;
}

export function describeTargets(targets: TargetReport[]): string[] {
  if (targets.length === 0) return ['No webhook and no aggregated API was found.'];
  const width = Math.max(...targets.map(({ id }) => id.length));
  const rows = targets.map(
    ({ id, status, evidence }) => `${label(status, 8)}  ${plain(id).padEnd(width)}  ${plain(evidence)}`,
  );
  return [...rows, ...findingsInWords(rankFindings(targets.flatMap((target) => target.findings)))];
}
