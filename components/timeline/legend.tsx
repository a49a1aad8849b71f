import { memo, type ReactNode, useId } from 'react';
import { crossPath, diamondPath, fillOf, Patterns, trianglePath } from './paint';
import type { Tone } from './tracks';

/** `brief` leaves out what cannot be made out from across a room. */
export const Legend = memo(function Legend({ brief }: { brief?: boolean }): ReactNode {
  const patterns = useId();
  const swatch = (tone: Tone, className?: string): ReactNode => (
    <rect x={0.5} y={0.5} width={19} height={11} fill={fillOf(tone, patterns)} className={className} />
  );
  const glyph = (path: string, className: string): ReactNode => <path d={path} className={className} />;
  const fine = (entries: Record<string, ReactNode>): Record<string, ReactNode> => (brief ? {} : entries);
  const groups = {
    'Kubernetes says': {
      Starting: swatch('starting'),
      Ready: swatch('ready'),
      'In rotation': glyph('M0 8h20v3h-20z', 'tl-rotation'),
      Terminating: swatch('terminating'),
      ...fine({
        Condition: glyph(diamondPath(10, 6, 4), 'tl-milestone-measured'),
        Restart: glyph(crossPath(10, 6), 'tl-milestone-restart'),
        'Reported, not measured': swatch('ready', 'tl-reported'),
        Change: glyph(trianglePath(10, 6), 'tl-marker'),
      }),
    },
    'Probes found': {
      Serving: swatch('serving'),
      'Down, or Ready but not serving': swatch('down'),
      Degraded: swatch('degraded'),
      ...fine({
        'Not serving, out of rotation': swatch('idle'),
        Unknown: swatch('unknown'),
        'Uncertain edge': glyph('M4 3v6m0 -3h13', 'tl-slack'),
      }),
      'Not observed': swatch('unobserved'),
    },
  };
  return (
    <div className={`tl flex gap-x-[2em] gap-y-1 text-muted ${brief ? 'flex-wrap' : 'flex-col'}`}>
      <svg aria-hidden className="absolute size-0">
        <Patterns id={patterns} />
      </svg>
      {Object.entries(groups).map(([title, entries]) => (
        <div key={title} className="flex gap-x-[1em] gap-y-1 max-sm:flex-col">
          <span className={`shrink-0 font-medium text-fg ${brief ? '' : 'w-[8.2em]'}`}>{title}</span>
          <ul aria-label={`Legend: ${title}`} className="flex flex-wrap items-center gap-x-[1.1em] gap-y-1">
            {Object.entries(entries).map(([label, shape]) => (
              <li key={label} className="flex items-center gap-[0.4em]">
                <svg aria-hidden viewBox="0 0 20 12" className="h-[1em] w-[1.67em]">
                  {shape}
                </svg>
                {label}
              </li>
            ))}
          </ul>
        </div>
      ))}
    </div>
  );
});
