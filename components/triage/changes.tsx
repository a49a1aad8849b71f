import type { ReactNode } from 'react';
import type { Change } from '@/lib/wire/triage';
import { Timestamp } from '../time/time';
import { Tag } from '../ui/badge';

const TIMINGS = { seen: '', found: 'while Hookline was away', reported: 'as its metadata tells' };

function Differences({ differences }: Pick<Change, 'differences'>): ReactNode {
  return differences.map(({ field, before, after }) => (
    <div key={`${field} ${before} ${after}`} className="mt-1 font-mono text-xs leading-5">
      {before !== undefined && (
        <del className="block bg-bad-soft px-1.5 no-underline">
          − {field}: {before}
        </del>
      )}
      {after !== undefined && (
        <ins className="block bg-accent-soft px-1.5 no-underline">
          + {field}: {after}
        </ins>
      )}
    </div>
  ));
}

export function Changes({ changes }: { changes: Change[] }): ReactNode {
  if (changes.length === 0) return <p className="px-4 py-3 text-muted">No change was seen.</p>;
  return (
    <ul className="divide-y">
      {changes.map(({ at, text, manager, timing, differences }) => (
        <li key={`${at} ${text}`} className="wrap-anywhere px-4 py-2.5">
          <div className="flex flex-wrap items-baseline gap-x-2">
            <span className="text-muted">
              <Timestamp time={at} />
            </span>
            <span className="min-w-0 font-medium">{text}</span>
            {manager && <Tag title="The field manager">by {manager}</Tag>}
            <span className="text-muted text-xs">{TIMINGS[timing]}</span>
          </div>
          <Differences differences={differences} />
        </li>
      ))}
    </ul>
  );
}
