import type { ReactNode } from 'react';
import { StaleNotice } from './stale-notice';

export function Shell({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <StaleNotice />
      <main className="mx-auto w-full max-w-[100rem] space-y-4 px-4 py-4 sm:px-6">{children}</main>
    </>
  );
}
