'use client';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { RolloutView } from '@/lib/wire/rollout';
import { useView } from '../data/use-view';
import { usePlayer } from '../player/playback';
import { Share } from '../player/share';
import { Tab } from '../shell/tab';
import { Timestamp } from '../time/time';
import { BackendTimeline } from '../timeline/backend-timeline';
import { FindingCard, Findings } from '../ui/finding';
import { Link } from '../ui/link';
import { Empty, Loaded } from '../ui/states';
import { Comparison } from './comparison';
import { nameOf, rangeOf, subjectOf } from './describe';
import { VerdictHeadline } from './verdict-headline';

function Details({ view }: { view: RolloutView }): ReactNode {
  const { rollout, meta } = view;
  const chapter = usePlayer()?.chapter;
  const [first] = rollout.findings;
  const cause = rollout.verdict === 'disturbed' || first?.severity !== 'advice' ? first : undefined;
  return (
    <>
      <VerdictHeadline verdict={rollout.verdict} text={rollout.sentence}>
        {subjectOf(rollout)} behind{' '}
        <Link to="/backend" query={{ id: rollout.backend }} className="link underline">
          {nameOf(rollout)}
        </Link>
        {rollout.end === null ? ', running since ' : ', from '}
        <Timestamp time={rollout.start} />
        {rollout.end !== null && (
          <>
            {' to '}
            <Timestamp time={rollout.end} />
          </>
        )}
        {rollout.overtaken && '. A newer revision took over before it was done'}.
      </VerdictHeadline>
      <BackendTimeline
        backend={rollout.backend}
        home={rangeOf({ ...rollout, end: chapter?.to ?? rollout.end }, meta.at)}
        footer={() => <Share incident={{ rollout: rollout.id }} />}
      />
      <div className={`grid grid-cols-1 gap-4 ${cause ? 'lg:grid-cols-[28rem_minmax(0,1fr)]' : ''}`}>
        <Comparison view={view} />
        {cause && <FindingCard finding={cause} />}
      </div>
      <Findings findings={rollout.findings.filter((finding) => finding !== cause)} />
    </>
  );
}

function Rollout({ id }: { id: string }): ReactNode {
  const view = useView('rollout', { id });
  return (
    <>
      <Tab title={view.data ? `Rollout of ${view.data.rollout.name}` : 'Rollout'} />
      <Loaded view={view}>{(reply) => <Details view={reply} />}</Loaded>
    </>
  );
}

export function RolloutPage(): ReactNode {
  const [id] = useQueryState('id', parseAsString);
  if (id) return <Rollout key={id} id={id} />;
  return (
    <Empty as="h1" title="This address names no rollout">
      <Tab title="Rollout" />
      <Link to="/rollouts">See all rollouts</Link>
    </Empty>
  );
}
