'use client';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { vantageOf } from '@/lib/health/evidence';
import { isBlindSpot } from '@/lib/model/finding';
import type { BackendView } from '@/lib/wire/health';
import { useView } from '../data/use-view';
import { bounds, Share } from '../player/share';
import { Reach } from '../reach/reach';
import { Tab } from '../shell/tab';
import { BackendTimeline } from '../timeline/backend-timeline';
import { Aftermath, useTriage } from '../triage/backend-sections';
import { WaysOut } from '../triage/way-out';
import { Findings } from '../ui/finding';
import { Headline } from '../ui/headline';
import { Link } from '../ui/link';
import { Section } from '../ui/section';
import { Loaded } from '../ui/states';
import { CallChain } from './call-chain';
import { Pods } from './pods';
import { RecentRollouts } from './recent-rollouts';
import { ReviewButton } from './review-button';
import { Targets } from './targets';

function Identity({ view: { backend, via }, target }: { view: BackendView; target?: string }): ReactNode {
  return (
    <>
      {backend.namespace ? `Service ${backend.namespace}/${backend.name}, port ${backend.port}` : `URL ${backend.name}`}
      {via && ` · probed ${vantageOf(via)}`}
      {target && backend.targets.length > 1 && (
        <>
          {' · '}
          <Link to="/backend" query={{ id: backend.id }} className="link underline">
            all {backend.targets.length} targets
          </Link>
        </>
      )}
    </>
  );
}

function Details({ view, target }: { view: BackendView; target?: string }): ReactNode {
  const selected = view.targets.find(({ id }) => id === view.selected);
  const triage = useTriage(view.backend.id, target);
  const calm = view.findings.every(({ severity, code }) => severity === 'advice' && !isBlindSpot(code));
  return (
    <>
      <Headline {...view.headline}>
        <Identity view={view} target={target} />
      </Headline>
      <Section
        title="Call chain"
        note={view.selected}
        actions={selected && view.endpoints.length > 0 && <ReviewButton key={selected.id} target={selected} />}
      >
        <CallChain chain={view.chain} />
      </Section>
      {/* Findings come and go during a rollout. In a column of their own they do not push the timeline about. */}
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-[minmax(0,4fr)_minmax(0,7fr)] xl:grid-rows-[auto_1fr]">
        <div className="space-y-3">
          {calm && (
            <Section title={selected?.status === 'unknown' ? 'Hookline cannot tell' : 'No fault found'}>
              <p className="wrap-anywhere text-muted">{selected?.evidence}</p>
            </Section>
          )}
          <Findings findings={view.findings} />
          <WaysOut ways={triage?.waysOut ?? []} />
        </div>
        <div className="space-y-4 xl:row-span-2">
          <BackendTimeline
            backend={view.backend.id}
            target={target}
            footer={(range) => <Share incident={{ backend: view.backend.id, ...bounds(range) }} />}
          />
          <Reach key={view.selected} target={view.selected} />
          <Pods {...view} />
          {triage && <Aftermath {...triage} />}
        </div>
        <div className="space-y-4">
          <RecentRollouts rollouts={view.rollouts} />
          <Targets targets={view.targets} chosen={target} />
        </div>
      </div>
    </>
  );
}

function Backend({ id, target }: { id?: string; target?: string }): ReactNode {
  const view = useView('backend', { id, target });
  return (
    <>
      <Tab title={view.data?.backend.name ?? 'Backend'} />
      <Loaded view={view}>{(reply) => <Details view={reply} target={target} />}</Loaded>
    </>
  );
}

export function BackendPage(): ReactNode {
  const [{ id, target }] = useQueryStates({ id: parseAsString, target: parseAsString });
  return <Backend key={id ?? target} id={id ?? undefined} target={target ?? undefined} />;
}
