import type { ReactNode } from 'react';
import type { Status } from '@/lib/model/finding';
import type { Verdict } from '@/lib/wire/rollout';
import { Headline } from '../ui/headline';

const LIKE: Record<Verdict, Status> = { clean: 'serving', disturbed: 'down', unknown: 'unknown' };

export function VerdictHeadline({
  verdict,
  ...rest
}: {
  verdict: Verdict;
  text: string;
  children?: ReactNode;
}): ReactNode {
  return <Headline status={LIKE[verdict]} {...rest} />;
}
