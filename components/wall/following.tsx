import type { ReactNode } from 'react';
import { KIND } from '@/lib/rollout/kinds';
import { capitalize, duration } from '@/lib/text';
import type { WallView } from '@/lib/wire/rollout';
import { elapsed, nameOf, progressOf, rangeOf } from '../rollout/describe';
import { TONE_GROUND, TONE_TEXT } from '../ui/badge';
import { ROLLING_OUT, VERDICT } from '../ui/status';
import { WallChart } from './wall-chart';

function Figure({ label, value, className = '' }: { label: string; value: string; className?: string }): ReactNode {
  return (
    <div className="text-right">
      <dt className="text-[0.75em] text-muted">{label}</dt>
      <dd className={`whitespace-nowrap font-bold text-[1.6em] tabular-nums leading-none ${className}`}>{value}</dd>
    </div>
  );
}

function Followed({ rollout, timeline, now }: WallView['following'][number] & { now: string }): ReactNode {
  const running = rollout.end === null;
  const { tone, icon: Icon, label } = running && rollout.verdict === 'unknown' ? ROLLING_OUT : VERDICT[rollout.verdict];
  return (
    <section
      aria-label={`Rollout of ${nameOf(rollout)}`}
      className="flex min-h-0 min-w-0 flex-col overflow-hidden rounded-[0.4em] border bg-surface"
    >
      <header className={`px-[0.7em] py-[0.45em] ${TONE_GROUND[tone]}`}>
        <div className="flex items-center gap-[0.6em]">
          <Icon role="img" aria-label={label} className={`size-[2em] shrink-0 ${TONE_TEXT[tone]}`} />
          <div className="min-w-0 flex-1">
            <h2 className="truncate font-bold text-[1.3em] leading-tight">{rollout.name}</h2>
            <p className="truncate text-[0.75em] text-muted">
              {KIND[rollout.kind]}
              {rollout.namespace && ` in ${rollout.namespace}`}
            </p>
          </div>
          <dl className="flex gap-[1.2em]">
            {rollout.downMs > 0 && <Figure label="Down" value={duration(rollout.downMs)} className="text-bad" />}
            {rollout.degradedMs > 0 && (
              <Figure label="Degraded" value={duration(rollout.degradedMs)} className="text-warn" />
            )}
            <Figure label={capitalize(progressOf(rollout))} value={elapsed(rollout, now)} />
          </dl>
        </div>
        <p className="wrap-anywhere mt-[0.2em] line-clamp-2 font-medium">{rollout.sentence}</p>
      </header>
      <WallChart timeline={timeline} range={rangeOf(rollout, now)} now={Date.parse(now)} />
    </section>
  );
}

export function Following({ view: { following, meta } }: { view: WallView }): ReactNode {
  const size = ['', 'grid-cols-2 text-[0.85em]'][following.length - 1] ?? 'grid-cols-2 text-[0.7em]';
  return (
    <div className={`grid min-h-0 flex-1 auto-rows-fr gap-[0.5em] portrait:grid-cols-1 ${size}`}>
      {following.map((followed) => (
        <Followed key={followed.rollout.id} {...followed} now={meta.at} />
      ))}
    </div>
  );
}
