import { Plug } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { CopyBlock } from '../ui/copy';

/** The way from the demo to a cluster of one's own. */
export function Connect(): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button icon={Plug}>Connect a cluster</Button>
      </Popover.Trigger>
      <Popover.Content
        aria-label="Connect a cluster"
        align="end"
        sideOffset={6}
        collisionPadding={8}
        className="z-40 w-[min(30rem,calc(100vw-1rem))] space-y-3 rounded-lg border bg-surface p-4 shadow-lg"
      >
        <p>
          Hookline uses the cluster that kubectl would: the current context in <code>KUBECONFIG</code> or{' '}
          <code>~/.kube/config</code>. Stop the demo with Ctrl-C, and start it again once there is one, or name the
          file:
        </p>
        <CopyBlock label="the command" text="hookline --kubeconfig FILE" />
        <p>In a clone of the repository:</p>
        <CopyBlock label="the command for a clone" text="npm start -- --kubeconfig FILE" />
        <p className="text-muted">It changes nothing in the cluster, and reads no Secret.</p>
      </Popover.Content>
    </Popover.Root>
  );
}
