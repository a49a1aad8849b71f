import type { ReactNode } from 'react';
import { groupBy, sum } from '@/lib/collections';
import { capitalize, count } from '@/lib/text';
import type { BackendSummary } from '@/lib/wire/health';
import { Button } from '../ui/button';
import { SHOWS } from './filter';

/** Fewer failing backends than this are read at a glance in the list. */
const MANY = 4;
const MOST_CAUSES = 6;

/** Many failures as a few causes. Each button filters the list. */
export function Causes({ backends, onPick }: { backends: BackendSummary[]; onPick(words: string): void }): ReactNode {
  const failing = backends.filter(SHOWS.failing);
  if (failing.length < MANY) return null;
  const causes = [...groupBy(failing, ({ cause, code }) => cause ?? code ?? '')].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  return (
    <fieldset
      aria-label="Causes"
      className="flex h-full min-w-0 flex-1 items-center gap-2 overflow-x-auto [scrollbar-width:thin]"
    >
      <span className="shrink-0 font-medium">{count(causes.length, 'cause')}</span>
      {causes.slice(0, MOST_CAUSES).map(([words, group]) => (
        <Button key={words} title={words} onClick={() => onPick(words)} className="max-w-[75vw] lg:min-w-36 lg:shrink!">
          <span className="truncate">{group[0]?.cause ? capitalize(words) : words}</span>
          <span className="shrink-0 font-normal text-muted">
            {count(
              sum(group, ({ targets }) => targets.filter(SHOWS.failing).length),
              'target',
            )}
          </span>
        </Button>
      ))}
    </fieldset>
  );
}
