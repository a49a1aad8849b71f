import { type Backend, type Change, eventually, type Served, sleep, type Target } from '@/e2e/lab';
import type { Disruption } from '@/lib/wire/rollout';

export const FAULTS: Change[] = [
  { fault: 503, forMs: 150 },
  { fault: 503, forMs: 1500 },
  { stalled: true, forMs: 1500 },
];

export interface Blip {
  fault: Change;
  /** By the server's own record. */
  lengthMs: number;
  /** The longest time around it in which the server received no discovery request. */
  gapMs: number;
  seen: Disruption[];
}

/** Causes each fault in turn, and gives what Hookline made of it. `stir` runs before each. */
export async function causeBlips(
  hookline: Served,
  target: Target,
  server: { set(change: Change): Promise<void> },
  stir: () => Promise<unknown> = async () => {},
): Promise<Blip[]> {
  const backend: Backend = target.backend;
  const requests = (from: number, to: number) =>
    backend.record('call').filter(({ at, call }) => at >= from && at <= to && call?.url === target.plan.path);
  const disruptions = async (from: number) =>
    (await hookline.json<{ disruptions: Disruption[] }>('/api/v1/disruptions')).disruptions.filter(
      (each) => each.target === target.id && Date.parse(each.end ?? '9999') >= from,
    );

  const blips: Blip[] = [];
  for (const fault of FAULTS) {
    // A starved Hookline may send nothing in 150 ms. Then there was nothing to see, and the fault is caused again.
    const blip = await eventually(async () => {
      await stir();
      await eventually(
        async () =>
          requests(Date.now() - 500, Infinity).length >= 5 && (await disruptions(Date.now() - 500)).length === 0,
      );
      const before = Date.now();
      await server.set(fault);
      const end = await eventually(() => backend.record('serving').find(({ at }) => at > before)?.at ?? false);
      const start = backend.record('not-serving').find(({ at }) => at >= before)?.at ?? before;
      await sleep(1500);
      if (requests(start + 5, fault.stalled ? end - 1200 : end - 5).length === 0) return false;
      const times = [start - 200, ...requests(start - 200, end + 200).map(({ at }) => at), end + 200];
      const gapMs = Math.max(...times.slice(1).map((at, index) => at - (times[index] ?? at)));
      await eventually(async () => (await disruptions(before)).every((each) => each.end !== null));
      return { fault, lengthMs: end - start, gapMs, seen: await disruptions(before) };
    });
    blips.push(blip);
  }
  return blips;
}
