'use client';
import { usePathname } from 'next/navigation';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from '../ui/link';
import { PAGES } from './pages';

export function Navigation(): ReactNode {
  const current = usePathname();
  const bar = useRef<HTMLElement>(null);
  // On a phone the bar scrolls sideways, and the page's own name may lie out of sight.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the path decides which link is current.
  useEffect(() => {
    const link = bar.current?.querySelector<HTMLElement>('[aria-current=page]');
    if (bar.current && link)
      bar.current.scrollLeft = link.offsetLeft - (bar.current.clientWidth - link.offsetWidth) / 2;
  }, [current]);
  return (
    <nav
      ref={bar}
      aria-label="Pages"
      className="-mx-2 flex overflow-x-auto [scrollbar-width:none] max-xl:order-last max-xl:grow max-xl:basis-full xl:shrink-0"
    >
      {PAGES.map(({ path, label, detail }) => (
        <Link
          key={path}
          to={path}
          aria-current={current === path ? 'page' : current === detail}
          className="-outline-offset-2 flex h-10 shrink-0 items-center border-transparent border-y-2 px-1.5 font-medium text-muted hover:text-fg not-aria-[current=false]:border-b-accent not-aria-[current=false]:text-fg sm:px-2.5 xl:h-12"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
