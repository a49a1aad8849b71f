'use client';
import { parseAsInteger, parseAsString, useQueryStates } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { count } from '@/lib/text';
import type { Match } from '@/lib/wire/triage';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { Tag } from '../ui/badge';
import { Button } from '../ui/button';
import { FindingCard, Findings } from '../ui/finding';
import { Headline } from '../ui/headline';
import { Link } from '../ui/link';
import { Section } from '../ui/section';
import { Loaded } from '../ui/states';
import { StatusBadge } from '../ui/status';
import { Changes } from './changes';
import { useExplain } from './use-explain';
import { WaysOut } from './way-out';

const KINDS = { failure: 'failed call', denial: 'denial by policy', suspect: 'suspect' };

function Paste({ text }: { text: string }): ReactNode {
  const [draft, setDraft] = useState(text);
  const explain = useExplain();
  return (
    <form
      className="flex items-start gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        explain(draft);
      }}
    >
      <textarea
        aria-label="The error"
        placeholder="From kubectl, Helm, Argo CD or a log. Several at once will do."
        spellCheck={false}
        rows={text ? 2 : 8}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        className="field h-auto! min-w-0 flex-1 py-1.5 font-mono text-xs leading-5"
      />
      <Button type="submit" variant="primary" className="px-3">
        Explain
      </Button>
    </form>
  );
}

function Present({ status, ongoing }: Match): ReactNode {
  if (!status) return <Tag>no longer exists</Tag>;
  // Where only the text shows the fault, green would contradict it.
  return ongoing && status === 'serving' ? <Tag>its probes pass</Tag> : <StatusBadge status={status} />;
}

function MatchDetails({ match }: { match: Match }): ReactNode {
  const { target, kind, status, at, reasoning, findings, wayOut, changes } = match;
  const [cause, ...others] = findings;
  const leads = cause && (kind === 'denial' || cause.severity !== 'advice');
  return (
    <section aria-label={target} className="space-y-3 border-t pt-4">
      <header className="wrap-anywhere space-y-1">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="min-w-0 font-semibold text-base">
            <Link to="/backend" query={status ? { target } : { target, at }}>
              {target}
            </Link>
          </h2>
          <Tag>{KINDS[kind]}</Tag>
          <Present {...match} />
        </div>
        <p className="text-muted">
          {reasoning}{' '}
          {at && (
            <Link to="/backend" query={{ target, at }} className="link underline">
              See it as it was then.
            </Link>
          )}
        </p>
      </header>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-2">
        <div className="space-y-3">
          {leads && <FindingCard finding={cause} />}
          <Findings findings={leads ? others : findings} />
          <Section title="What changed" flush>
            <Changes changes={changes} />
          </Section>
        </div>
        <WaysOut ways={wayOut ? [wayOut] : []} />
      </div>
    </section>
  );
}

function Explanation({ text, leftOut }: { text: string; leftOut: number }): ReactNode {
  return (
    <Loaded view={useView('explain', { text })}>
      {({ headline, matches, unmatched }) => (
        <>
          <Headline {...headline}>
            {leftOut > 0
              ? `${count(leftOut, 'further error')} did not fit in the address. “hookline explain -” reads longer texts.`
              : matches[0]?.findings.find(({ severity }) => severity === 'critical')?.consequence}
          </Headline>
          <Paste text={text} />
          {matches.map((match) => (
            <MatchDetails key={`${match.target} ${match.findings[0]?.code}`} match={match} />
          ))}
          {unmatched.length > 0 && (
            <Section title="Errors that lead to no target" flush>
              <ul className="divide-y">
                {unmatched.map(({ quote, reason }) => (
                  <li key={quote} className="wrap-anywhere px-4 py-2.5">
                    <p className="font-mono text-xs leading-5">{quote}</p>
                    <p className="text-muted">{reason}</p>
                  </li>
                ))}
              </ul>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ExplainPage(): ReactNode {
  const [{ text, leftOut }] = useQueryStates({
    text: parseAsString.withDefault(''),
    leftOut: parseAsInteger.withDefault(0),
  });
  return (
    <>
      <Tab title="Explain an error" />
      {text ? (
        <Explanation key={text} text={text} leftOut={leftOut} />
      ) : (
        <>
          <h1 className="py-4 font-semibold text-xl tracking-tight">
            Paste an error to find its target, its cause and the way out.
          </h1>
          <Paste text="" />
        </>
      )}
    </>
  );
}
