'use client';
import { ChevronRight, CircleCheck, CircleDashed, OctagonX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Step } from '@/lib/model/finding';
import type { ChainLink } from '@/lib/wire/health';
import type { Look } from '../ui/badge';
import { CurrentBadge, SEVERITY, STATUS } from '../ui/status';

const STEP: Record<Step, string> = {
  configuration: 'Configuration',
  service: 'Service',
  endpoints: 'Endpoints',
  tls: 'TLS',
  handler: 'Handler',
  apiserver: 'API server',
};

const STATE: Record<ChainLink['state'], Look & { box: string }> = {
  ok: { tone: 'ok', icon: CircleCheck, label: 'Fine', box: '' },
  broken: { tone: 'bad', icon: OctagonX, label: 'Broken', box: 'border-bad-fill bg-bad-soft ring-1 ring-bad-fill' },
  warning: { ...SEVERITY.warning, box: 'border-warn-fill bg-warn-soft' },
  unknown: { ...STATUS.unknown, box: 'border-line-strong border-dashed' },
  untested: { tone: 'unknown', icon: CircleDashed, label: 'Not tested', box: 'border-line-strong border-dashed' },
};

export function CallChain({ chain }: { chain: ChainLink[] }): ReactNode {
  return (
    <ol className="grid grid-cols-1 gap-x-5 gap-y-2 sm:grid-cols-3 xl:grid-cols-6">
      {chain.map(({ step, state, text }, index) => (
        <li
          key={step}
          data-step={step}
          data-state={state}
          className={`relative rounded-md border px-2.5 py-2 ${STATE[state].box}`}
        >
          {index > 0 && (
            <ChevronRight
              aria-hidden
              className="-left-[1.2rem] -translate-y-1/2 absolute top-1/2 size-4 text-muted max-sm:hidden"
            />
          )}
          <div className="flex items-center justify-between gap-1 text-xs">
            <span className="font-semibold">{STEP[step]}</span>
            <CurrentBadge look={STATE[state]} plain />
          </div>
          <p
            title={text}
            className={`wrap-anywhere mt-1 text-xs leading-[1.125rem] sm:line-clamp-3 sm:h-[3.375rem] ${state === 'broken' ? '' : 'text-muted'}`}
          >
            {text}
          </p>
        </li>
      ))}
    </ol>
  );
}
