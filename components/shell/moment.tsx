'use client';
import { ChevronDown, History, LoaderCircle, Radio, Unplug } from 'lucide-react';
import { Popover } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { DAY, duration, HOUR, iso, MINUTE } from '@/lib/text';
import { useAt } from '../data/use-at';
import { useFreshness, useMeta, useStale } from '../data/use-meta';
import { fromWallClock, toMs, wallClock, zoneName } from '../time/format';
import { Timestamp } from '../time/time';
import { useTime } from '../time/use-time';
import { Badge, type Look } from '../ui/badge';
import { Button } from '../ui/button';
import { PopoverPanel } from '../ui/popover';

const STEPS_BACK = [MINUTE, 15 * MINUTE, 6 * HOUR, DAY];

function useMomentLook(): Look {
  const [at] = useAt();
  const recording = useMeta()?.mode === 'recording';
  const freshness = useFreshness();
  const stale = useStale();
  if (recording) return { tone: 'accent', icon: History, label: 'Replay' };
  if (at !== null) return { tone: 'accent', icon: History, label: 'Past' };
  if (stale) return { tone: 'warn', icon: Unplug, label: 'Stale' };
  if (freshness === 'starting') return { tone: 'unknown', icon: LoaderCircle, label: 'Syncing' };
  return { tone: 'accent', icon: Radio, label: 'Live' };
}

function MomentForm({ shown, since, go }: { shown: string; since?: string; go(time: number): void }): ReactNode {
  const { zone } = useTime();
  const [text, setText] = useState(() => wallClock(shown, zone));
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        go(fromWallClock(text, zone));
      }}
    >
      <label htmlFor="moment" className="block font-medium">
        Show the cluster as it was at <span className="font-normal text-muted">({zoneName(shown, zone)})</span>
      </label>
      <div className="flex gap-2">
        <input
          id="moment"
          type="datetime-local"
          step={1}
          required
          min={since && wallClock(since, zone)}
          max="9999-01-01T00:00:00"
          value={text}
          onChange={(event) => setText(event.target.value)}
          className="field min-w-0 flex-1"
        />
        <Button type="submit" variant="primary" className="px-3">
          Go
        </Button>
      </div>
      <div className="grid grid-cols-4 gap-1.5">
        {STEPS_BACK.map((step) => (
          <Button
            key={step}
            disabled={since !== undefined && toMs(shown) - step < toMs(since)}
            onClick={() => go(toMs(shown) - step)}
          >
            −{duration(step)}
          </Button>
        ))}
      </div>
      {since && (
        <p className="text-muted text-xs">
          History reaches back to <Timestamp time={since} />.
        </p>
      )}
    </form>
  );
}

/** Says whether the screen is live, and takes it to another time. */
export function MomentControl(): ReactNode {
  const meta = useMeta();
  const [, setAt] = useAt();
  const [open, setOpen] = useState(false);
  const look = useMomentLook();

  function go(time: number): void {
    void setAt(iso(time));
    setOpen(false);
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button
          aria-label={`${look.label}. Go to a time`}
          title="Go to a time"
          className="w-26 justify-between!"
          disabled={!meta}
        >
          <Badge {...look} plain />
          <ChevronDown aria-hidden className="size-3.5 text-muted" />
        </Button>
      </Popover.Trigger>
      <PopoverPanel label="Go to a time" className="w-84">
        {meta && <MomentForm shown={meta.at} since={meta.history?.since} go={go} />}
      </PopoverPanel>
    </Popover.Root>
  );
}

export function PastNotice(): ReactNode {
  const [at, setAt] = useAt();
  const meta = useMeta();
  const format = useTime();
  if (at === null || meta?.mode === 'recording') return null;
  return (
    <div role="status" className="flex flex-wrap items-center justify-center gap-x-3 border-b bg-accent-soft px-4 py-1">
      <span className="font-medium">{meta?.mode === 'past' ? `As it was at ${format.full(meta.at)}` : 'Not live'}</span>
      <Button icon={Radio} onClick={() => setAt(null)}>
        Back to live
      </Button>
    </div>
  );
}
