'use client';
import type { ReactNode } from 'react';
import type { Status } from '@/lib/model/finding';
import { type Look, TONE_GROUND, TONE_TEXT } from './badge';
import { STATUS, useCurrentLook } from './status';

/** The first line of a screen: the answer, in a sentence. `children` is a quiet line below it. */
export function Headline({
  status,
  look = STATUS[status],
  text,
  children,
}: {
  status: Status;
  /** For a screen whose answer is not a present status. */
  look?: Look;
  text: string;
  children?: ReactNode;
}): ReactNode {
  const { tone, icon: Icon, label } = useCurrentLook(look);
  return (
    // It has room for two lines, so that the page stays put when the sentence changes.
    <div data-status={status} className="flex min-h-32 items-start gap-3 sm:min-h-20 sm:items-center sm:gap-4">
      <span
        className={`grid size-9 shrink-0 place-items-center rounded-lg sm:size-12 ${TONE_GROUND[tone]} ${TONE_TEXT[tone]}`}
      >
        <Icon role="img" aria-label={label} className="size-5 sm:size-7" />
      </span>
      <div className="min-w-0">
        <h1
          aria-live="polite"
          className="wrap-anywhere font-semibold text-base leading-snug tracking-tight sm:text-xl sm:leading-7"
        >
          {text}
        </h1>
        {children && <div className="wrap-anywhere mt-0.5 text-muted">{children}</div>}
      </div>
    </div>
  );
}
