'use client';
import { Bug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Shell } from '@/components/shell/shell';
import { Tab } from '@/components/shell/tab';
import { Button } from '@/components/ui/button';
import { Empty } from '@/components/ui/states';

export default function PageError({ error }: { error: Error }): ReactNode {
  return (
    <Shell>
      <Tab title="Error" />
      <Empty as="h1" icon={Bug} title="Hookline could not draw this page">
        <p>The fault is in Hookline, and says nothing about the cluster.</p>
        <code className="text-xs">{error.message}</code>
        <Button onClick={() => window.location.reload()}>Reload</Button>
      </Empty>
    </Shell>
  );
}
