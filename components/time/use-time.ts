import { useMemo } from 'react';
import { usePreferences } from '../shell/use-preferences';
import { type Instant, type Precision, wallClock, type Zone, zoneName } from './format';

export interface TimeFormat {
  zone: Zone;
  /** "03:12:07". */
  clock(time: Instant, precision?: Precision): string;
  /** "2026-03-14". */
  date(time: Instant): string;
  /** "2026-03-14 03:12:07 UTC+1". */
  full(time: Instant, precision?: Precision): string;
}

/** Formats in the zone that the user chose. */
export function useTime(): TimeFormat {
  const { zone } = usePreferences();
  return useMemo(
    () => ({
      zone,
      clock: (time, precision) => wallClock(time, zone, precision).slice(11),
      date: (time) => wallClock(time, zone).slice(0, 10),
      full: (time, precision) => `${wallClock(time, zone, precision).replace('T', ' ')} ${zoneName(time, zone)}`,
    }),
    [zone],
  );
}
