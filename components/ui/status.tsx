'use client';
import {
  CircleCheck,
  CircleHelp,
  CircleMinus,
  History,
  Info,
  LoaderCircle,
  OctagonX,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Severity, Status } from '@/lib/model/finding';
import type { Rollout, Verdict } from '@/lib/wire/rollout';
import { useStale } from '../data/use-meta';
import { Badge, type Look } from './badge';

export const STATUS: Record<Status, Look> = {
  down: { tone: 'bad', icon: OctagonX, label: 'Down' },
  degraded: { tone: 'warn', icon: TriangleAlert, label: 'Degraded' },
  unknown: { tone: 'unknown', icon: CircleHelp, label: 'Unknown' },
  serving: { tone: 'ok', icon: CircleCheck, label: 'Serving' },
  inactive: { tone: 'unknown', icon: CircleMinus, label: 'Inactive' },
};

export const SEVERITY: Record<Severity, Look> = {
  critical: { tone: 'bad', icon: OctagonX, label: 'Critical' },
  warning: { tone: 'warn', icon: TriangleAlert, label: 'Warning' },
  advice: { tone: 'accent', icon: Info, label: 'Advice' },
};

export const VERDICT: Record<Verdict, Look> = {
  clean: { tone: 'ok', icon: CircleCheck, label: 'Clean' },
  disturbed: { tone: 'bad', icon: OctagonX, label: 'Disturbed' },
  unknown: STATUS.unknown,
};

export const ROLLING_OUT: Look = { tone: 'accent', icon: LoaderCircle, label: 'Rolling out' };

/** On a stale screen, good news is put in the past tense and loses its tick. */
export function useCurrentLook(look: Look): Look {
  const stale = useStale();
  return stale && look.tone === 'ok'
    ? { tone: 'unknown', icon: History, label: `Was ${look.label.toLowerCase()}` }
    : look;
}

/** A badge for a state that holds now, as far as is known. */
export function CurrentBadge({ look, plain }: { look: Look; plain?: boolean }): ReactNode {
  return <Badge {...useCurrentLook(look)} plain={plain} />;
}

export function StatusBadge({ status, plain }: { status: Status; plain?: boolean }): ReactNode {
  return <CurrentBadge look={STATUS[status]} plain={plain} />;
}

export function VerdictBadge({ rollout }: { rollout: Pick<Rollout, 'verdict' | 'end'> }): ReactNode {
  return (
    <Badge {...(rollout.end === null && rollout.verdict === 'unknown' ? ROLLING_OUT : VERDICT[rollout.verdict])} />
  );
}
