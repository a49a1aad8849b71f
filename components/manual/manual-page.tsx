'use client';
import { type ReactNode, useEffect, useState } from 'react';
import { groupBy } from '@/lib/collections';
import type { ManualEntry } from '@/lib/manual';
import { matcher } from '../data/search';
import { Tab } from '../shell/tab';
import { SearchBox, useSearch } from '../ui/search-box';
import { Section } from '../ui/section';
import { Empty } from '../ui/states';

function Paragraph({ text }: { text: string }): ReactNode {
  const parts = [...text.matchAll(/`([^`]+)`|[^`]+/g)];
  return (
    <p className="wrap-anywhere max-w-3xl">
      {parts.map(({ 0: words, 1: code, index }) =>
        code ? (
          <code key={index} className="rounded bg-raised px-1 text-xs">
            {code}
          </code>
        ) : (
          words
        ),
      )}
    </p>
  );
}

function Entries({ entries }: { entries: ManualEntry[] }): ReactNode {
  const [search] = useSearch();
  const [linked, setLinked] = useState('');
  // A link within the dashboard loads no document, so `:target` would not follow it.
  useEffect(() => {
    setLinked(location.hash.slice(1));
    document.getElementById(location.hash.slice(1))?.scrollIntoView({ block: 'center' });
  }, []);
  const matches = matcher(search);
  const shown = entries.filter(({ code, paragraphs }) => matches(code, ...paragraphs));
  if (shown.length === 0) return <Empty title="No finding has these words" />;
  return [...groupBy(shown, ({ group }) => group)].map(([group, each]) => (
    <Section key={group} title={group} flush>
      <div className="divide-y">
        {each.map(({ code, paragraphs }) => (
          <article
            key={code}
            id={code}
            aria-current={code === linked || undefined}
            className="grid grid-cols-1 gap-x-6 gap-y-2 p-4 aria-[current]:bg-accent-soft md:grid-cols-[15rem_minmax(0,1fr)]"
          >
            <h3 className="font-medium font-mono">
              <a href={`#${code}`} onClick={() => setLinked(code)} className="link">
                {code}
              </a>
            </h3>
            <div className="space-y-2">
              {paragraphs.map((text) => (
                <Paragraph key={text} text={text} />
              ))}
            </div>
          </article>
        ))}
      </div>
    </Section>
  ));
}

export function ManualPage({ entries }: { entries: ManualEntry[] }): ReactNode {
  return (
    <>
      <Tab title="Findings" />
      <div className="flex flex-wrap items-center gap-4 py-2">
        <h1 className="font-semibold text-xl tracking-tight">What each finding means</h1>
        <SearchBox label="Search by code, or by the API server's words" />
      </div>
      <Entries entries={entries} />
    </>
  );
}
