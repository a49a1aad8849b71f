'use client';
import { SearchX } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ClipboardEvent, ReactNode } from 'react';
import { capitalize, count } from '@/lib/text';
import type { OverviewView } from '@/lib/wire/health';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { holdsError, useExplain } from '../triage/use-explain';
import { Button, Segmented } from '../ui/button';
import { Headline } from '../ui/headline';
import { SearchBox, useSearch } from '../ui/search-box';
import { Card } from '../ui/section';
import { Empty, Loaded, Loading } from '../ui/states';
import { StripLegend } from '../ui/strip';
import { BackendList } from './backend-list';
import { Causes } from './causes';
import { SHOW, SHOWS, searchBackends } from './filter';

function Backends({ meta, backends }: OverviewView): ReactNode {
  const [text, setText] = useSearch();
  const explain = useExplain();
  const [show, setShow] = useQueryState('show', parseAsStringLiteral(SHOW).withDefault('all'));
  if (backends.length === 0) {
    if (meta.freshness.state === 'starting') return <Loading />;
    return (
      <Card>
        <Empty title="No backends to show">
          Admission webhooks, conversion webhooks and aggregated APIs appear here as soon as Hookline sees them.
        </Empty>
      </Card>
    );
  }

  const found = searchBackends(backends, text);
  const shown = found.filter(SHOWS[show]);
  const options = SHOW.map((value) => ({
    value,
    label: (
      <>
        {capitalize(value)}{' '}
        <span className="font-normal text-muted max-sm:hidden">{found.filter(SHOWS[value]).length}</span>
      </>
    ),
  }));

  function onPaste(event: ClipboardEvent): void {
    const pasted = event.clipboardData.getData('text');
    if (!holdsError(pasted)) return;
    event.preventDefault();
    explain(pasted);
  }

  function clear(): void {
    setText('');
    void setShow(null);
  }

  return (
    <>
      <search className="flex flex-wrap gap-2" onPaste={onPaste}>
        <SearchBox label="Search backends, targets and findings, or paste an error" />
        <Segmented label="Show" value={show} options={options} onChange={setShow} />
      </search>
      {/* Always as high as the causes, so that the list stays put when they come. */}
      <div className="-mt-2 mb-2 flex h-10 items-center justify-end gap-6 max-2xl:[&>fieldset+ul]:hidden">
        <Causes backends={backends} onPick={setText} />
        <StripLegend />
      </div>
      <Card>
        {shown.length > 0 ? (
          <BackendList backends={shown} at={meta.at} />
        ) : (
          <Empty icon={SearchX} title="No backend matches">
            {holdsError(text) && (
              <Button variant="primary" onClick={() => explain(text)}>
                Explain this error
              </Button>
            )}
            <Button onClick={clear}>Clear the filters</Button>
          </Empty>
        )}
      </Card>
    </>
  );
}

export function OverviewPage(): ReactNode {
  const view = useView('overview', {});
  return (
    <>
      <Tab title="Overview" />
      <Loaded view={view}>
        {(overview) => (
          <>
            <Headline {...overview.headline}>
              {count(overview.backends.flatMap(({ targets }) => targets).length, 'target')} on{' '}
              {count(overview.backends.length, 'backend')}
            </Headline>
            <Backends {...overview} />
          </>
        )}
      </Loaded>
    </>
  );
}
