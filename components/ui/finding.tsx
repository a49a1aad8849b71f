import NextLink from 'next/link';
import type { ReactNode } from 'react';
import { docsPath, type Finding, isBlindSpot } from '@/lib/model/finding';
import { count } from '@/lib/text';
import { Badge, Tag } from './badge';
import { CopyBlock } from './copy';
import { Fold } from './section';
import { SEVERITY } from './status';

const EDGE = { critical: 'border-l-bad-fill', warning: 'border-l-warn-fill', advice: 'border-l-line-strong' };

export function FindingCard({ finding }: { finding: Finding }): ReactNode {
  const { fix } = finding;
  return (
    <article
      data-code={finding.code}
      className={`@container wrap-anywhere min-w-0 rounded-lg border border-l-4 bg-surface p-4 ${EDGE[finding.severity]}`}
    >
      <header className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <Badge {...SEVERITY[finding.severity]} />
        <h2 className="order-last basis-full font-semibold text-[0.875rem] @xl:order-none @xl:flex-1">
          {finding.summary}
        </h2>
        <NextLink
          href={docsPath(finding.code)}
          prefetch={false}
          title="What this finding means"
          className="[&>span]:underline hover:[&>span]:text-fg"
        >
          <Tag>{finding.code}</Tag>
        </NextLink>
      </header>
      <dl className="mt-3 grid grid-cols-1 gap-x-4 @xl:grid-cols-[6rem_minmax(0,1fr)] @xl:gap-y-2 @max-xl:[&>dd+dt]:mt-2 [&>dt]:text-muted">
        <dt>Observed</dt>
        <dd className="whitespace-pre-wrap">{finding.observed}</dd>
        <dt>Consequence</dt>
        <dd>{finding.consequence}</dd>
        <dt>Fix</dt>
        <dd className="space-y-2">
          <p>{fix.text}</p>
          {fix.command && <CopyBlock text={fix.command} label="the command" />}
          {fix.patch && (
            <Fold summary="The change as YAML">
              <CopyBlock text={fix.patch} label="the YAML" />
            </Fold>
          )}
        </dd>
      </dl>
    </article>
  );
}

function cards(findings: Finding[]): ReactNode {
  return findings.map((finding) => <FindingCard key={`${finding.code} ${finding.summary}`} finding={finding} />);
}

/** What needs attention or hides the truth, with the weak spots folded away below it. */
export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  if (findings.length === 0) return null;
  const advice = findings.filter(({ severity, code }) => severity === 'advice' && !isBlindSpot(code));
  return (
    <section aria-label="Findings" className="space-y-3">
      {cards(findings.filter((finding) => !advice.includes(finding)))}
      {advice.length > 0 && (
        <Fold
          summary={`${count(advice.length, 'weak spot')}, doing no harm now: ${[...new Set(advice.map(({ code }) => code))].join(', ')}`}
        >
          <div className="space-y-3">{cards(advice)}</div>
        </Fold>
      )}
    </section>
  );
}
