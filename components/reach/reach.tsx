'use client';
import type { ReactNode } from 'react';
import { capitalize, count, list } from '@/lib/text';
import type { ReachView } from '@/lib/wire/reach';
import { useView } from '../data/use-view';
import { RelativeTime } from '../time/time';
import { Link } from '../ui/link';
import { Fold, Section } from '../ui/section';
import { Loaded, Loading } from '../ui/states';

type Admission = NonNullable<ReachView['admission']>;

function Row({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="text-muted @max-md:not-first:mt-2">{name}</dt>
      <dd className="space-y-1">{children}</dd>
    </>
  );
}

function more({ total, first }: { total: number; first: unknown[] }): string {
  return total > first.length ? ` and ${total - first.length} more` : '';
}

function NamespaceLinks({ names }: { names: ReachView['stuck'] }): ReactNode {
  return (
    <>
      {names.first.map((namespace, index) => (
        <span key={namespace}>
          {index > 0 && ', '}
          <Link to="/request" query={{ namespace }} className="link underline">
            {namespace}
          </Link>
        </span>
      ))}
      {more(names)}
    </>
  );
}

function Namespaces({ selector, taken, spared }: NonNullable<Admission['namespaces']>): ReactNode {
  if (!selector) return taken.total > 0 ? `All ${taken.total}, and any new one` : 'All';
  const known = taken.total + spared.total;
  return (
    <>
      <p>
        {known > 0 ? `${taken.total} of ${known}: those` : 'Those'} with <code className="text-xs">{selector}</code>
      </p>
      {[['Intercepted', taken] as const, ['Spared', spared] as const].map(
        ([label, names]) =>
          names.total > 0 && (
            <Fold key={label} summary={`${label}: ${count(names.total, 'namespace')}`}>
              <NamespaceLinks names={names} />
            </Fold>
          ),
      )}
    </>
  );
}

function Scope({ requests, unserved, clusterScoped, namespaces, objectSelector, conditions }: Admission): ReactNode {
  return (
    <>
      <Row name="Requests">
        {requests.map(({ doing, what }) => (
          <p key={doing}>{`${capitalize(doing)} ${list(what, what.length)}`}</p>
        ))}
        {requests.length === 0 && <p>None that this cluster is known to serve</p>}
        {unserved.length > 0 && (
          <p className="text-muted">Its rules also name {list(unserved, 10)}, which discovery does not list.</p>
        )}
      </Row>
      {namespaces && (
        <Row name="Namespaces">
          <Namespaces {...namespaces} />
          {clusterScoped && namespaces.selector && (
            <p className="text-muted">The selector spares no cluster-scoped object but a Namespace.</p>
          )}
        </Row>
      )}
      {objectSelector && (
        <Row name="Objects">
          Only those with <code className="text-xs">{objectSelector}</code>
        </Row>
      )}
      {conditions.length > 0 && (
        <Row name="Only if">
          {conditions.map(({ name, expression }) => (
            <p key={name}>
              {name}: <code className="text-xs">{expression}</code>
            </p>
          ))}
        </Row>
      )}
    </>
  );
}

function Casualties({ casualties }: Pick<ReachView, 'casualties'>): ReactNode {
  if (!casualties) return 'Hookline may not list events in all namespaces, so it cannot tell';
  if (casualties.total === 0) return 'No workload has reported it lately';
  return (
    <ul className="space-y-1">
      {casualties.first.map(({ namespace, kind, name, denied, reportedAt }) => (
        <li key={`${namespace}/${kind}/${name}`}>
          <Link to="/request" query={{ namespace }} className="link underline">
            {kind} {namespace}/{name}
          </Link>{' '}
          <span className="text-muted">
            {denied ? 'was denied' : 'met a failed call'} <RelativeTime time={reportedAt} />
          </span>
        </li>
      ))}
      {more(casualties) && <li>{more(casualties)}</li>}
    </ul>
  );
}

function Account({ summary, admission, share, casualties, stuck }: ReachView): ReactNode {
  return (
    <div className="@container wrap-anywhere space-y-3">
      <p className="font-medium">{summary}</p>
      <dl className="grid grid-cols-1 gap-x-4 empty:hidden @md:grid-cols-[7rem_minmax(0,1fr)] @md:gap-y-2">
        {admission && <Scope {...admission} />}
        {share !== undefined && (
          <Row name="Share">
            {share > 0 && share < 0.01 ? 'Under 1' : Math.round(share * 100)}% of the requests that lately went through
            admission
          </Row>
        )}
        {admission && (
          <Row name="Failed to create">
            <Casualties casualties={casualties} />
          </Row>
        )}
        {stuck.total > 0 && <Row name="Stuck terminating">{stuck.first.join(', ') + more(stuck)}</Row>}
      </dl>
    </div>
  );
}

/** The blast radius of one target. */
export function Reach({ target }: { target: string }): ReactNode {
  const view = useView('reach', { target });
  return (
    <Section title="What it intercepts" note={target.split('/').at(-1)}>
      <Loaded view={view} fallback={<Loading className="h-28" />}>
        {(reply) => <Account {...reply} />}
      </Loaded>
    </Section>
  );
}
