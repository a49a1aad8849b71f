import type { ReactNode } from 'react';
import { KIND } from '@/lib/rollout/kinds';
import { capitalize } from '@/lib/text';
import type { Rollout, RolloutView } from '@/lib/wire/rollout';
import { Timestamp } from '../time/time';
import { Link } from '../ui/link';
import { Card } from '../ui/section';
import { VerdictBadge } from '../ui/status';
import { elapsed, harm, progressOf } from './describe';

/** This rollout's figures beside those of the one before it, and what they rest on. */
export function Comparison({ view: { rollout, previous, meta } }: { view: RolloutView }): ReactNode {
  const figure = (of: Rollout, ms: number, tone: string): ReactNode => (
    <span className={ms > 0 ? `font-semibold ${tone} ${of === rollout ? 'text-xl leading-6' : ''}` : ''}>
      {harm(of, ms)}
    </span>
  );
  const rows: [string, (of: Rollout) => ReactNode][] = [
    ['Verdict', (of) => <VerdictBadge rollout={of} />],
    ['Down', (of) => figure(of, of.downMs, 'text-bad')],
    ['Degraded', (of) => figure(of, of.degradedMs, 'text-warn')],
    ['Length', (of) => capitalize(`${progressOf(of)} ${elapsed(of, meta.at)}`)],
    ['Cause', (of) => (of.verdict === 'disturbed' ? (of.findings[0]?.code ?? 'Not found') : '–')],
  ];
  return (
    <Card className="px-4 py-2">
      <table aria-label="This rollout and the one before" className="wrap-anywhere w-full table-fixed text-left">
        <thead>
          <tr className="h-9 border-b text-xs">
            <td className="w-20" />
            <th scope="col" className="font-semibold">
              This rollout
            </th>
            <th scope="col" className="font-normal text-muted">
              {previous ? (
                <Link to="/rollout" query={{ id: previous.id }} title={previous.sentence}>
                  Previous: {KIND[previous.kind].toLowerCase()}, <Timestamp time={previous.start} precision="minute" />
                </Link>
              ) : (
                'No earlier one seen'
              )}
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map(([label, cell]) => (
            <tr key={label} className="h-7">
              <th scope="row" className="font-normal text-muted">
                {label}
              </th>
              <td className="pr-2">{cell(rollout)}</td>
              <td>{previous && cell(previous)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="wrap-anywhere mt-1 border-t py-2 text-muted">
        <span className="font-medium text-fg">Evidence.</span> {rollout.evidence}
      </p>
    </Card>
  );
}
