import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'ok' | 'warn' | 'bad' | 'unknown' | 'accent';

export const TONE_TEXT: Record<Tone, string> = {
  ok: 'text-ok',
  warn: 'text-warn',
  bad: 'text-bad',
  unknown: 'text-unknown',
  accent: 'text-accent',
};

export const TONE_GROUND: Record<Tone, string> = {
  ok: 'bg-ok-soft',
  warn: 'bg-warn-soft',
  bad: 'bg-bad-soft',
  unknown: 'bg-unknown-soft',
  accent: 'bg-accent-soft',
};

/** A state in three signals: a colour, a shape and a word. */
export interface Look {
  tone: Tone;
  icon: LucideIcon;
  label: string;
}

export function Badge({ tone, icon: Icon, label, plain }: Look & { plain?: boolean }): ReactNode {
  const ground = plain ? '' : `rounded px-1.5 py-0.5 text-xs ${TONE_GROUND[tone]}`;
  return (
    <span
      className={`inline-flex shrink-0 items-center gap-1 whitespace-nowrap align-middle font-medium ${TONE_TEXT[tone]} ${ground}`}
    >
      <Icon aria-hidden className="size-3.5 shrink-0" />
      {label}
    </span>
  );
}

/** A neutral label: a code, a kind, a policy. */
export function Tag({ children, title }: { children: ReactNode; title?: string }): ReactNode {
  return (
    <span
      title={title}
      className="inline-block whitespace-nowrap rounded border px-1.5 text-muted text-xs leading-[1.125rem]"
    >
      {children}
    </span>
  );
}
