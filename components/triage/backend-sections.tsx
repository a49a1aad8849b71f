'use client';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { count, DAY, HOUR } from '@/lib/text';
import type { TriageView, Unenforced } from '@/lib/wire/triage';
import { useView } from '../data/use-view';
import { Timestamp } from '../time/time';
import { Segmented } from '../ui/button';
import { CopyBlock } from '../ui/copy';
import { Fold, Section } from '../ui/section';
import { Changes } from './changes';

const SPANS = ['1h', '24h', '7d'] as const;
type Span = (typeof SPANS)[number];
const SPAN_MS: Record<Span, number> = { '1h': HOUR, '24h': DAY, '7d': 7 * DAY };
const UNFOLDED = 5;

const EVIDENCE = {
  probes: 'It fails open, and its probes failed.',
  counters: 'It fails open, and failed between two reads of the API server’s counters.',
  bypass: 'It was bypassed.',
};

function useSpan(): [Span, (span: Span) => void] {
  return useQueryState('changes', parseAsStringLiteral(SPANS).withDefault('1h'));
}

export function useTriage(backend: string, target: string | undefined): TriageView | undefined {
  const [span] = useSpan();
  return useView('triage', { backend, target, lastMs: SPAN_MS[span] }).data;
}

function Stretch({ target, start, end, evidence, failOpens, command }: Unenforced): ReactNode {
  return (
    <li className="wrap-anywhere px-4 py-2.5">
      <p className="font-medium">
        Policy {end ? 'was not enforced from' : 'has not been enforced since'} <Timestamp time={start} />
        {end && (
          <>
            {' to '}
            <Timestamp time={end} />
          </>
        )}
        .
      </p>
      <p className="text-muted">
        {target}: {EVIDENCE[evidence]}
        {failOpens > 0 && ` The API server counted ${count(failOpens, 'call')} let through.`}
      </p>
      {command && (
        <Fold summary="List the objects created in that time">
          <CopyBlock text={command} label="the listing command" />
        </Fold>
      )}
    </li>
  );
}

function Stretches({ stretches }: { stretches: Unenforced[] }): ReactNode {
  return (
    <ul className="divide-y">
      {stretches.map((stretch) => (
        <Stretch key={`${stretch.target} ${stretch.start}`} {...stretch} />
      ))}
    </ul>
  );
}

/** The newest few, and the rest folded away. */
function Newest<Item>({ items, children }: { items: Item[]; children(items: Item[]): ReactNode }): ReactNode {
  return (
    <>
      {children(items.slice(0, UNFOLDED))}
      {items.length > UNFOLDED && (
        <div className="border-t px-4 py-1.5">
          <Fold summary={`${items.length - UNFOLDED} earlier`}>
            <div className="-mx-4">{children(items.slice(UNFOLDED))}</div>
          </Fold>
        </div>
      )}
    </>
  );
}

export function Aftermath({ unenforced, changes }: TriageView): ReactNode {
  const [span, setSpan] = useSpan();
  const options = SPANS.map((value) => ({ value, label: value }));
  return (
    <>
      {unenforced.length > 0 && (
        <Section title="Policy not enforced" flush>
          <Newest items={unenforced}>{(some) => <Stretches stretches={some} />}</Newest>
        </Section>
      )}
      <Section
        title="What changed"
        flush
        actions={<Segmented label="Changes of the last" value={span} options={options} onChange={setSpan} />}
      >
        <Newest items={changes}>{(some) => <Changes changes={some} />}</Newest>
      </Section>
    </>
  );
}
