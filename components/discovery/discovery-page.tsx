'use client';
import type { ReactNode } from 'react';
import { capitalize, count } from '@/lib/text';
import type { DiscoveryView } from '@/lib/wire/health';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { Headline } from '../ui/headline';
import { Link } from '../ui/link';
import { Card, Fold, Section } from '../ui/section';
import { Empty, Loaded } from '../ui/states';
import { StatusBadge } from '../ui/status';
import { Strip, StripLegend } from '../ui/strip';
import { Disruptions } from './disruptions';

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere">
      <dt className="mb-0.5 font-medium text-muted text-xs">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function AggregatedApi({ api, at }: { api: DiscoveryView['aggregated'][number]; at: string }): ReactNode {
  const { target, condition, disruptions } = api;
  const outages = disruptions.filter(({ kind }) => kind === 'outage');
  const blips = disruptions.filter(({ kind }) => kind === 'blip');
  return (
    <Section
      title={api.groupVersion}
      note={<StatusBadge status={target.status} />}
      actions={
        <Link to="/backend" query={{ id: target.backend, target: target.id }}>
          Backend and findings
        </Link>
      }
      flush
    >
      <dl className="grid grid-cols-1 gap-x-6 gap-y-3 p-4 sm:grid-cols-2 lg:grid-cols-[3fr_3fr_2fr_3fr]">
        <Fact name="Kubernetes says">
          {condition ? `Available: ${condition.status} (${condition.reason})` : 'No condition yet'}
          <p className="text-muted text-xs">{condition?.message}</p>
        </Fact>
        <Fact name="A request through the API server">{capitalize(api.probe)}</Fact>
        <Fact name="Discovery document">
          <span className={api.freshness === 'stale' ? 'font-medium text-bad' : ''}>{capitalize(api.freshness)}</span>
        </Fact>
        <Fact name={`Last hour: ${count(outages.length, 'outage')}, ${count(blips.length, 'blip')}`}>
          <Strip spans={api.strip} at={at} />
        </Fact>
      </dl>
      <Disruptions title="Outages" rows={outages} />
      <Disruptions title="Blips" rows={blips} />
    </Section>
  );
}

function Discovery({ meta, headline, aggregated, local }: DiscoveryView): ReactNode {
  return (
    <>
      <Headline {...headline}>A failure is a blip until repeated attempts confirm it as an outage</Headline>
      {aggregated.map((api) => (
        <AggregatedApi key={api.target.id} api={api} at={meta.at} />
      ))}
      {aggregated.length > 0 ? (
        <StripLegend />
      ) : (
        <Card>
          <Empty title="No aggregated APIs to show">
            An APIService with a Service behind it, such as that of metrics-server, appears here.
          </Empty>
        </Card>
      )}
      {local.length > 0 && (
        <Fold summary={`${count(local.length, 'group version')} that the API server serves itself`}>
          <ul className="wrap-anywhere columns-xs rounded-lg border bg-surface p-4 font-mono text-xs leading-6">
            {local.map((name) => (
              <li key={name}>{name}</li>
            ))}
          </ul>
        </Fold>
      )}
    </>
  );
}

export function DiscoveryPage(): ReactNode {
  const view = useView('discovery', {});
  return (
    <>
      <Tab title="API discovery" />
      <Loaded view={view}>{(reply) => <Discovery {...reply} />}</Loaded>
    </>
  );
}
