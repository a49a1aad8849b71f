import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  outline: 'border border-line-strong bg-surface hover:bg-raised',
  quiet: 'text-muted hover:bg-raised hover:text-fg',
  primary: 'bg-accent text-surface hover:opacity-90',
};

type Props = ComponentProps<'button'> & { icon?: LucideIcon; variant?: keyof typeof VARIANTS };

export function Button({ icon: Icon, variant = 'outline', className = '', children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      className={`inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md px-2 font-medium disabled:opacity-50 ${VARIANTS[variant]} ${className}`}
      {...rest}
    >
      {Icon && <Icon aria-hidden className="size-4 shrink-0" />}
      {children}
    </button>
  );
}

interface SegmentedProps<Value> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: ReactNode }[];
  onChange(value: Value): void;
}

/** One choice out of a few. */
export function Segmented<Value>({ label, value, options, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <fieldset aria-label={label} className="inline-flex min-w-0 flex-wrap gap-0.5 rounded-md border bg-raised p-px">
      {options.map((option) => (
        <button
          key={String(option.value)}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="inline-flex h-7 items-center gap-1.5 whitespace-nowrap rounded-[5px] px-2 sm:px-2.5 font-medium text-muted hover:text-fg aria-pressed:bg-surface aria-pressed:text-fg aria-pressed:ring-1 aria-pressed:ring-line-strong"
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
