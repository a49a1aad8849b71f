import { iso } from '@/lib/text';

export const T0 = Date.parse('2026-03-01T12:00:00.000Z');

export const span = (start, end, rest = {}) => ({ start: iso(T0 + start), end: iso(T0 + end), ...rest });

/** A pod made at `born` that is Ready after a second and listens `late` ms after that. */
export function lane(name, { born = 0, late = 0, end = 60_000, group = 'webhook rev 2' } = {}) {
  const ready = born + 1000;
  return {
    key: name,
    name,
    group,
    node: 'node-1',
    says: [
      span(born, born + 500, { says: 'scheduled', inRotation: false }),
      span(born + 500, ready, { says: 'started', inRotation: false }),
      span(ready, end, { says: 'ready', inRotation: true }),
    ],
    does: [
      span(born + 500, ready, { does: 'idle' }),
      ...(late > 0 ? [span(ready, ready + late, { does: 'failing', detail: 'connection refused' })] : []),
      span(ready + late, end, { does: 'serving', slackMs: 50 }),
    ],
    milestones: [
      { at: iso(T0 + born), kind: 'scheduled' },
      { at: iso(T0 + ready), kind: 'ready' },
    ],
    startup: { toReadyMs: 1000, toServingMs: 1000 + late, gapMs: late },
  };
}

export function timeline(parts = {}) {
  const empty = { availability: [], counts: [], lanes: [], markers: [], calls: [] };
  return { backend: 'service/hooks/webhook:443', from: iso(T0), to: iso(T0 + 60_000), ...empty, ...parts };
}
