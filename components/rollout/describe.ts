import { KIND } from '@/lib/rollout/kinds';
import { count, duration, list } from '@/lib/text';
import type { Rollout } from '@/lib/wire/rollout';
import { frame, type Range } from '../timeline/range';

export function nameOf({ namespace, name }: Rollout): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** "Upgrade of Deployment/webhook". */
export function subjectOf({ kind, workloads }: Rollout): string {
  return workloads.length > 0 ? `${KIND[kind]} of ${list(workloads)}` : KIND[kind];
}

export function elapsed({ start, end }: Rollout, now: string): string {
  return duration(Math.max(Date.parse(end ?? now) - Date.parse(start), 0));
}

/** The words before `elapsed`. */
export function progressOf({ end, unfinished }: Rollout): string {
  if (end === null) return 'running for';
  return unfinished ? 'not done after' : 'finished in';
}

/** Without a verdict, no failure seen is not the same as no failure. */
export function harm(rollout: Rollout, ms: number): string {
  if (ms > 0) return duration(ms);
  return rollout.verdict === 'unknown' || rollout.end === null ? 'None seen' : 'None';
}

export function rangeOf({ start, end }: Rollout, now: string): Range {
  return frame(Date.parse(start), end === null ? undefined : Date.parse(end), Date.parse(now));
}

/** The list's first line. */
export function summarize(rollouts: Rollout[], period: string): { verdict: Rollout['verdict']; text: string } {
  const disturbed = rollouts.filter(({ verdict }) => verdict === 'disturbed');
  const open = rollouts.filter(({ verdict }) => verdict === 'unknown');
  const running = open.filter(({ end }) => end === null).length;
  const clean = rollouts.length - disturbed.length - open.length;
  if (rollouts.length === 0) return { verdict: 'unknown', text: `No rollout was seen in ${period}.` };
  const parts = [
    disturbed.length > 0 && `${disturbed.length} disturbed (${list(disturbed.map(({ name }) => name))})`,
    running > 0 && `${running} still running`,
    open.length > running && `${open.length - running} unknown`,
    clean > 0 && `${clean} clean`,
  ].filter((part) => part !== false);
  const text = `${count(rollouts.length, 'rollout')} in ${period}: ${parts.join(', ')}.`;
  if (disturbed.length > 0) return { verdict: 'disturbed', text };
  return { verdict: open.length > 0 ? 'unknown' : 'clean', text };
}
