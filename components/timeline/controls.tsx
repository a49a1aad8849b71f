import { ChartGantt, Radio, RotateCcw, Table2, ZoomIn, ZoomOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { DAY, HOUR, iso, MINUTE } from '@/lib/text';
import { Button, Segmented } from '../ui/button';
import { CopyButton } from '../ui/copy';
import { type Range, spanOf } from './range';
import type { WindowControl } from './use-window';

const PRESETS = [
  { value: MINUTE, label: '1 min' },
  { value: 5 * MINUTE, label: '5 min' },
  { value: HOUR, label: '1 h' },
  { value: DAY, label: '24 h' },
];

interface Props {
  control: WindowControl;
  range: Range;
  tabular: boolean;
  setTabular(tabular: boolean): void;
  zoomBy(factor: number): void;
}

/** A link to what is on screen, which shows the same tomorrow. */
function linkTo(range: Range): string {
  const url = new URL(location.href);
  url.searchParams.delete('last');
  url.searchParams.set('from', iso(Math.round(range.from)));
  url.searchParams.set('to', iso(Math.round(range.to)));
  return url.href;
}

export function Controls({ control, range, tabular, setTabular, zoomBy }: Props): ReactNode {
  const last = 'last' in control.shown ? control.shown.last : undefined;
  return (
    <>
      <Segmented
        label="Show the latest"
        value={last ?? 0}
        options={PRESETS}
        onChange={(span) => control.move({ last: span })}
      />
      <Button
        icon={Radio}
        aria-pressed={last !== undefined}
        className="aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent"
        onClick={() => control.move(last === undefined ? { last: spanOf(range) } : range)}
      >
        Follow
      </Button>
      <Button icon={ZoomIn} aria-label="Zoom in" title="Zoom in" onClick={() => zoomBy(1 / 2)} />
      <Button icon={ZoomOut} aria-label="Zoom out" title="Zoom out" onClick={() => zoomBy(2)} />
      <Button
        icon={RotateCcw}
        aria-label="Reset the range"
        title="Reset the range"
        disabled={control.atHome}
        onClick={control.goHome}
      />
      <Button icon={tabular ? ChartGantt : Table2} onClick={() => setTabular(!tabular)}>
        {tabular ? 'Chart' : 'Table'}
      </Button>
      <CopyButton text={linkTo(range)} label="Copy link to this range">
        Copy link
      </CopyButton>
    </>
  );
}
