import { z } from 'zod';
import { backendId } from '@/lib/model/target';
import { judgeWatch, leadsTo, type WatchResult } from '@/lib/rollout/watched';
import { duration } from '@/lib/text';
import { type Live, reviewPolicy, startLive } from '@/server/live';
import { plain } from '@/server/printable';
import { Duration, Period, parseValue, type Settings } from '@/server/settings';
import { EXIT, findingsInWords, printJson } from './output';
import { Progress } from './progress';
import { type Followed, Follower } from './watch-follow';
import { checkDestination, recordWatch } from './watch-record';
import { parseWorkload, WatchedWorkload } from './watch-workload';

export interface WatchFlags {
  namespace?: unknown;
  timeout?: unknown;
  maxDown?: unknown;
  record?: unknown;
  json?: boolean;
}

const Namespace = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, "must be a namespace's name");

export function exitCodeOf(
  { verdict, downMs, degradedMs, complete }: Pick<WatchResult, 'verdict' | 'downMs' | 'degradedMs' | 'complete'>,
  failed: boolean,
  maxDownMs: number,
): number {
  if (failed) return EXIT.failing;
  if (verdict !== 'disturbed') return verdict === 'clean' ? EXIT.ok : EXIT.cannotTell;
  return complete && downMs + degradedMs <= maxDownMs ? EXIT.ok : EXIT.failing;
}

function sentenceOf({ verdict, sentence }: WatchResult, { changed, span }: Followed, owner: string): string {
  if (verdict === 'clean' && !changed)
    return `Clean: the command changed no pod of ${owner}, and it served throughout.`;
  return verdict === 'disturbed' && span.unfinished ? `${sentence} Also, ${span.unfinished}.` : sentence;
}

function describe({ sentence, downMs, degradedMs, rollouts, findings }: WatchResult, allowedMs?: number): string[] {
  const allowed = allowedMs === undefined ? '' : `, within the ${duration(allowedMs)} allowed`;
  return [
    plain(sentence),
    ...(rollouts.length > 0
      ? [`Down for ${duration(downMs)} and degraded for ${duration(degradedMs)}${allowed}.`]
      : []),
    ...rollouts.map(({ backend, verdict, evidence }) => plain(`${backend}: ${verdict}. ${evidence}`)),
    ...findingsInWords(findings),
  ];
}

export async function watch(name: string, command: string[], settings: Settings, flags: WatchFlags): Promise<number> {
  const named = parseWorkload(name);
  const timeoutMs = parseValue(Period.optional(), flags.timeout, '--timeout');
  const maxDownMs = parseValue(Duration.prefault('0'), flags.maxDown, '--max-down');
  const namespace = parseValue(Namespace.optional(), flags.namespace, '--namespace');
  const recordTo = await checkDestination(flags.record);
  const progress = new Progress();
  let following: { live: Live; workload: WatchedWorkload } | undefined;
  const live = await startLive({
    settings,
    pace: 'fast',
    countsCalls: true,
    wants: ({ address }) =>
      !!following && leadsTo(following.live.journal.fold.backends.get(backendId(address)), following.workload.subject),
    reviews: reviewPolicy(settings, 'until-answered', true),
    say: (text) => progress.note(text),
  });
  try {
    const workload = new WatchedWorkload(live, named, namespace ?? live.connection.namespace);
    following = { live, workload };
    const followed = await new Follower(live, workload, progress).follow(command, timeoutMs);
    const judged = judgeWatch(live.journal.fold, workload.subject, followed.span);
    const result = {
      ...judged,
      sentence: sentenceOf(judged, followed, workload.subject.owner),
      findings: [...judged.findings, ...(live.sampler?.findings ?? [])],
    };
    const code = exitCodeOf(result, followed.failed, maxDownMs);
    const { changed, span, command: ending } = followed;
    progress.clear();
    if (flags.json) printJson({ ...result, finished: !span.unfinished, changed, command: ending });
    else
      console.log(
        describe(result, result.verdict === 'disturbed' && code === EXIT.ok ? maxDownMs : undefined).join('\n'),
      );
    const recorded = recordTo === undefined || (await recordWatch(recordTo, live, workload.subject, span));
    return recorded || code !== EXIT.ok ? code : EXIT.cannotTell;
  } finally {
    progress.clear();
    live.stop();
  }
}
