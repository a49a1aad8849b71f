'use client';
import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { Dialog } from 'radix-ui';
import { type ReactNode, useEffect, useState } from 'react';
import type { Query } from '../data/query-string';
import { matcher } from '../data/search';
import { useView } from '../data/use-view';
import { Button } from '../ui/button';
import { useHref } from '../ui/link';
import { StatusBadge } from '../ui/status';
import { PAGES } from './pages';

/** More than anyone scrolls through: they type another letter. */
const MOST_TARGETS = 50;
const ITEM =
  'flex min-h-9 cursor-pointer items-center gap-3 rounded-md px-2 py-1 data-[selected=true]:bg-accent-soft data-[selected=true]:ring-1 data-[selected=true]:ring-accent-fill';

function Choices({ go }: { go(path: string, query?: Query): void }): ReactNode {
  const [text, setText] = useState('');
  const { data, error } = useView('overview', {});
  const matches = matcher(text);
  const pages = PAGES.filter(({ label }) => matches(label));
  const targets = (data?.backends ?? [])
    .flatMap((backend) => backend.targets.map((target) => ({ ...target, backend })))
    .filter(({ id, backend }) => matches(id, backend.name, backend.namespace));
  return (
    <Command label="Target or page" shouldFilter={false} vimBindings={false} loop>
      <div className="flex items-center gap-2 border-b px-4">
        <Search aria-hidden className="size-4 text-muted" />
        <Command.Input
          value={text}
          onValueChange={setText}
          placeholder="Go to a target or a page"
          className="h-12 min-w-0 flex-1 text-base outline-none"
        />
      </div>
      <Command.List className="max-h-[60vh] scroll-py-2 overflow-y-auto p-2">
        {pages.map(({ path, label, icon: Icon }) => (
          <Command.Item key={path} value={path} onSelect={() => go(path)} className={ITEM}>
            <Icon aria-hidden className="size-4 text-muted" />
            {label}
          </Command.Item>
        ))}
        {targets.slice(0, MOST_TARGETS).map(({ id, status, backend }) => (
          <Command.Item
            key={id}
            value={id}
            onSelect={() => go('/backend', { id: backend.id, target: id })}
            className={ITEM}
          >
            <span className="wrap-anywhere min-w-0 flex-1">
              {id}
              <span className="block text-muted text-xs">
                {[backend.namespace, backend.name].filter(Boolean).join('/')}
              </span>
            </span>
            <StatusBadge status={status} />
          </Command.Item>
        ))}
      </Command.List>
      <p role="status" className="flex justify-between gap-4 border-t px-4 py-2 text-muted text-xs">
        <span>
          {error?.message ??
            (data
              ? `Matching targets: ${targets.length}${targets.length > MOST_TARGETS ? `, of which ${MOST_TARGETS} are shown` : ''}`
              : 'Loading targets…')}
        </span>
        <span className="max-sm:hidden">↑ ↓ to choose, Enter to go, Esc to close</span>
      </p>
    </Command>
  );
}

export function CommandPalette(): ReactNode {
  const [open, setOpen] = useState(false);
  const router = useRouter();
  const href = useHref();

  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((was) => !was);
    }
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);

  function go(path: string, query?: Query): void {
    setOpen(false);
    router.push(href(path, query));
  }

  // Dialog.Overlay would lock scrolling by injecting a style element, which a strict content policy refuses.
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button
          icon={Search}
          aria-label="Go to a target or a page"
          aria-keyshortcuts="Control+K Meta+K"
          className="text-muted"
        >
          <kbd className="font-normal font-sans text-xs max-md:hidden">Ctrl K</kbd>
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <div className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-x-3 top-[10vh] z-40 mx-auto max-w-2xl rounded-xl border bg-surface shadow-2xl"
        >
          <Dialog.Title className="sr-only">Go to</Dialog.Title>
          <Choices go={go} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
