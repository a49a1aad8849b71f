'use client';
import { Search } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { type ReactNode, useEffect, useRef } from 'react';

/** The page's search text, which lives in the URL. */
export function useSearch(): [string, (text: string) => void] {
  return useQueryState('q', parseAsString.withDefault(''));
}

export function SearchBox({ label }: { label: string }): ReactNode {
  const [text, setText] = useSearch();
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      if (event.key !== '/' || document.activeElement?.matches('input, textarea')) return;
      event.preventDefault();
      input.current?.focus();
    }
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);
  return (
    <div className="relative min-w-0 flex-1 basis-72">
      <Search aria-hidden className="pointer-events-none absolute top-2 left-2.5 size-4 text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="field peer w-full pl-8"
      />
      <kbd
        aria-hidden
        className="pointer-events-none absolute top-1.5 right-2 hidden rounded border px-1.5 font-sans text-muted text-xs leading-[1.125rem] sm:peer-placeholder-shown:block"
      >
        /
      </kbd>
    </div>
  );
}
