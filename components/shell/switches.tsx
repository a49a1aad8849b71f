'use client';
import { Moon, Sun, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { usePreferences } from './use-preferences';

const THEME = {
  system: { icon: SunMoon, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;

export function ThemeSwitch(): ReactNode {
  const { theme, prefer } = usePreferences();
  const { icon, next } = THEME[theme];
  const label = `Theme: ${theme}. Switch to ${next}`;
  return <Button variant="quiet" icon={icon} aria-label={label} title={label} onClick={() => prefer('theme', next)} />;
}

const ZONE = { local: { name: 'Local', next: 'utc' }, utc: { name: 'UTC', next: 'local' } } as const;

export function ZoneSwitch(): ReactNode {
  const { zone, prefer } = usePreferences();
  const { name, next } = ZONE[zone];
  const label = `Times: ${name}. Switch to ${ZONE[next].name}`;
  return (
    <Button variant="quiet" className="w-12" aria-label={label} title={label} onClick={() => prefer('zone', next)}>
      {name}
    </Button>
  );
}
