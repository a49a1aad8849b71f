import { Fragment, type ReactNode } from 'react';
import { capitalize } from '@/lib/text';
import { useTime } from '../time/use-time';
import { type Cursor, lengthOf, pointsAt, REPORTED, segmentAt, stateOf, uncertainty } from './reading';
import type { Row } from './rows';
import { isFailure, type Segment } from './tracks';

const MOST_POINTS = 6;

function Stretch({ name, segment }: { name?: string; segment: Segment }): ReactNode {
  const format = useTime();
  const edges = [
    { word: segment.openStart ? 'before' : 'from', time: segment.start, slack: segment.startSlackMs },
    { word: segment.openEnd ? 'still at' : 'until', time: segment.end, slack: segment.endSlackMs },
  ];
  return (
    <div>
      <p>
        {name && <span className="text-muted">{capitalize(name)}: </span>}
        <strong className={isFailure(segment.tone) ? 'text-bad' : ''}>{stateOf(segment)}</strong> for{' '}
        {lengthOf(segment)}
      </p>
      {segment.detail && <p className="line-clamp-4">{segment.detail}</p>}
      <p className="grid grid-cols-[2.75rem_1fr] text-muted">
        {edges.map(({ word, time, slack }) => (
          <Fragment key={word}>
            <span>{word} </span>
            <span>
              <span className="text-fg">{format.clock(time, 'ms')}</span>
              {slack ? `, or ${uncertainty(slack)}` : ''}{' '}
            </span>
          </Fragment>
        ))}
      </p>
      {segment.reported && <p className="text-muted italic">{capitalize(REPORTED)}</p>}
    </div>
  );
}

/** All that a row holds at the cursor, with exact times. */
export function Readout({ row, cursor }: { row: Row; cursor: Cursor }): ReactNode {
  const format = useTime();
  const points = pointsAt(row.points, cursor.time, cursor.reachMs);
  return (
    <div className="wrap-anywhere space-y-2 rounded-lg border border-line-strong bg-surface p-3 text-xs shadow-lg">
      <div>
        <p className="font-semibold">
          {row.title}
          {row.pod?.node && <span className="font-normal text-muted"> on {row.pod.node}</span>}
        </p>
        <p className="text-muted">{format.full(Math.round(cursor.time), 'ms')}</p>
      </div>
      {row.tracks.map(({ name, segments }) => {
        const segment = segmentAt(segments, cursor.time, cursor.reachMs);
        return segment && <Stretch key={name ?? ''} name={name} segment={segment} />;
      })}
      {points.length > 0 && (
        <ul>
          {points.slice(0, MOST_POINTS).map(({ at, label, reported }) => (
            <li key={`${at} ${label}`}>
              {format.clock(at, reported ? 'second' : 'ms')} <strong>{label}</strong>
              {reported && <span className="text-muted italic"> (reported)</span>}
            </li>
          ))}
          {points.length > MOST_POINTS && <li className="text-muted">and {points.length - MOST_POINTS} more</li>}
        </ul>
      )}
    </div>
  );
}
