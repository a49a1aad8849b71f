import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';

/** What a button in the header opens. `className` gives it a width. */
export function PopoverPanel({
  label,
  className,
  children,
}: {
  label: string;
  className: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Popover.Content
      aria-label={label}
      align="end"
      sideOffset={6}
      collisionPadding={8}
      className={`z-40 rounded-lg border bg-surface p-4 shadow-lg ${className}`}
    >
      {children}
    </Popover.Content>
  );
}
