import { useEffect, useEffectEvent } from 'react';

/** Where a key means something else. A slider's and a button's keys are few, and are left to them one by one. */
const TAKES_TEXT = 'input:not([type=range]), textarea, select, [role=dialog]';
const OWN_KEYS: Record<string, string> = { ' ': 'button, summary' };

/** Acts on plain keys anywhere on the page, unless what has the focus has a use for them. */
export function useKeys(actions: Record<string, () => void>): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    const { key, target, ctrlKey, metaKey, altKey, defaultPrevented } = event;
    if (!Object.hasOwn(actions, key) || ctrlKey || metaKey || altKey || defaultPrevented) return;
    if (target instanceof Element && target.closest([TAKES_TEXT, OWN_KEYS[key]].filter(Boolean).join())) return;
    event.preventDefault();
    actions[key]?.();
  });
  useEffect(() => {
    // On the window, so that the page's own handlers have had the event.
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);
}
