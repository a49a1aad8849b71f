export const THEMES = ['system', 'light', 'dark'] as const;

/** Kept in cookies, so that the first paint is right with no inline script. */
export interface Preferences {
  theme: (typeof THEMES)[number];
  zone: 'local' | 'utc';
}

export function cookieName(preference: keyof Preferences): string {
  return `hookline-${preference}`;
}

export function readPreferences(cookie: (name: string) => string | undefined): Preferences {
  return {
    theme: THEMES.find((theme) => theme === cookie(cookieName('theme'))) ?? 'system',
    zone: cookie(cookieName('zone')) === 'utc' ? 'utc' : 'local',
  };
}
