import { groupBy } from '@/lib/collections';
import { isFailing, rankFindings } from '@/lib/model/finding';
import type { Target } from '@/lib/model/target';
import { matchesPattern } from '@/lib/model/target-pattern';
import { list } from '@/lib/text';
import { render } from '@/lib/views';
import { hidesTargets } from '@/lib/views/moment';
import type { TargetReport } from '@/lib/wire/health';
import { plain } from '@/server/printable';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { look } from './look';
import { EXIT, findingsInWords, label, printJson } from './output';

/** More targets than this, with one backend and one answer, share a line. */
const MOST_ALIKE = 3;

export async function check(patterns: string[], settings: Settings, { json }: { json?: boolean }): Promise<number> {
  const wants = (target: Pick<Target, 'id' | 'name' | 'configuration'>): boolean =>
    patterns.length === 0 || patterns.some((pattern) => matchesPattern(pattern, target));
  const { meta, targets: all } = await look(settings, wants, (source) => render(source, 'targets', {}));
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
  const alike = [...groupBy(targets, ({ backend, status, evidence }) => `${backend} ${status} ${evidence}`).values()];
  const rows = alike.flatMap((group) =>
    group.length > MOST_ALIKE
      ? group.slice(0, 1).map((first) => ({ ...first, id: `${group.length} targets on ${first.backend}` }))
      : group,
  );
  const width = Math.max(...rows.map(({ id }) => id.length));
  return [
    ...rows.map(({ id, status, evidence }) => `${label(status, 8)}  ${plain(id).padEnd(width)}  ${plain(evidence)}`),
    ...findingsInWords(rankFindings(targets.flatMap((target) => target.findings))),
  ];
}
