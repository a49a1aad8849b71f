import { expect, test } from 'vitest';
import { iso } from '@/lib/text';
import { stripSummary } from './strip-summary';

const span = (status, start, end) => ({ status, start: iso(start), end: iso(end) });

test.each([
  [[], 'no data for 60 min'],
  [[span('serving', 0, 3_600_000)], 'serving for 60 min'],
  [
    [span('serving', 0, 600_000), span('down', 600_000, 600_150), span('serving', 600_150, 1_200_000)],
    'down for 150 ms, serving for 20 min, no data for 40 min',
  ],
])('%j reads as "%s"', (spans, words) => expect(stripSummary(spans)).toBe(`Last hour: ${words}`));
