'use client';
import { Check, Copy, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { SECOND } from '@/lib/text';
import { Button } from './button';

const OUTCOMES = { copied: { icon: Check, word: 'Copied' }, refused: { icon: X, word: 'The browser refused' } };

/** `label` names it for a screen reader, and `children` are its visible words. */
export function CopyButton({
  text,
  label,
  children = 'Copy',
}: {
  /** Or the way to fetch it. */
  text: string | (() => Promise<string>);
  label?: string;
  children?: ReactNode;
}): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>();
  useEffect(() => {
    const timer = outcome && setTimeout(() => setOutcome(undefined), 2 * SECOND);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      // Safari lets a page write only during the click, so text that is still to come goes in as a promise.
      if (typeof text === 'string') await navigator.clipboard.writeText(text);
      else await navigator.clipboard.write([new ClipboardItem({ 'text/plain': text() })]);
      setOutcome('copied');
    } catch {
      setOutcome('refused');
    }
  }

  return (
    <Button icon={outcome ? OUTCOMES[outcome].icon : Copy} aria-label={label} onClick={copy} className="min-w-22">
      <span aria-live="polite">{outcome ? OUTCOMES[outcome].word : children}</span>
    </Button>
  );
}

/** A command or a manifest. One click selects it all, where the browser allows no clipboard. */
export function CopyBlock({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-end gap-x-2 rounded-md border bg-raised p-1.5 pl-3">
      <pre className="wrap-anywhere min-w-0 grow basis-80 select-all whitespace-pre-wrap py-1.5 font-mono text-xs leading-5">
        {text}
      </pre>
      <CopyButton text={text} label={`Copy ${label}`} />
    </div>
  );
}
