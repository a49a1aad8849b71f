import { Plug } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { CopyBlock } from '../ui/copy';
import { PopoverPanel } from '../ui/popover';

/** The way from the demo to a cluster of one's own. */
export function Connect(): ReactNode {
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button icon={Plug}>Connect a cluster</Button>
      </Popover.Trigger>
      <PopoverPanel label="Connect a cluster" className="w-[min(30rem,calc(100vw-1rem))] space-y-3">
        <p>
          Hookline uses the cluster that kubectl would: the current context in <code>KUBECONFIG</code> or{' '}
          <code>~/.kube/config</code>. Stop the demo with Ctrl-C, and start it again once there is one, or name the
          file:
        </p>
        <CopyBlock label="the command" text="hookline --kubeconfig FILE" />
        <p>In a clone of the repository:</p>
        <CopyBlock label="the command for a clone" text="npm start -- --kubeconfig FILE" />
        <p className="text-muted">It changes nothing in the cluster, and reads no Secret.</p>
      </PopoverPanel>
    </Popover.Root>
  );
}
