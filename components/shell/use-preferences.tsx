'use client';
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from 'react';
import { DAY, SECOND } from '@/lib/text';
import { cookieName, type Preferences } from './preferences';

interface PreferenceControl extends Preferences {
  prefer<Key extends keyof Preferences>(key: Key, value: Preferences[Key]): void;
}

const PreferenceContext = createContext<PreferenceControl>({ theme: 'system', zone: 'local', prefer: () => {} });

export function PreferenceProvider({ initial, children }: { initial: Preferences; children: ReactNode }): ReactNode {
  const [preferences, setPreferences] = useState(initial);
  useEffect(() => {
    document.documentElement.dataset.theme = preferences.theme;
  }, [preferences.theme]);
  const control = useMemo<PreferenceControl>(
    () => ({
      ...preferences,
      prefer(key, value) {
        // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP.
        document.cookie = `${cookieName(key)}=${value}; path=/; max-age=${(365 * DAY) / SECOND}; samesite=lax`;
        setPreferences((previous) => ({ ...previous, [key]: value }));
      },
    }),
    [preferences],
  );
  return <PreferenceContext value={control}>{children}</PreferenceContext>;
}

export function usePreferences(): PreferenceControl {
  return use(PreferenceContext);
}
