import type { ReactNode } from 'react';
import { ManualPage } from '@/components/manual/manual-page';
import { MANUAL } from '@/lib/manual';

export default function Page(): ReactNode {
  return <ManualPage entries={MANUAL} />;
}
