import { Fold } from '../fold/fold';
import type { Observation } from '../model/facts';
import { foldSource, type Source } from '../views/source';
import type { RecordingInfo } from '../wire/common';

const MIB = 2 ** 20;

export const LIMITS = {
  /** On disk, and again once inflated. */
  bytes: 64 * MIB,
  /** One line is one fact, and etcd refuses an object above 1.5 MiB. */
  lineLength: 2 * MIB,
  /** The deepest fact, a target with a selector, has 7 levels. */
  nesting: 16,
  /** As many as one request may load from the stored history. */
  observations: 200_000,
  chapters: 100,
  titleLength: 300,
  /** As `workOf` counts it. */
  work: 30_000_000,
} as const;

export interface Recording extends Omit<RecordingInfo, 'demo'> {
  /** The time from which the observations are complete. What lies between it and `from` is the lead-up. */
  floor: number;
  /** The backends whose own floor is earlier, since something was under way. */
  floors: [backend: string, floor: number][];
  /** Oldest first. */
  observations: Observation[];
}

export function sourceOf({ floor, floors, observations, ...info }: Recording, demo = false): Source {
  const fold = new Fold(floor).apply(observations);
  for (const [id, earlier] of floors) {
    const history = fold.backends.get(id);
    if (history) history.floor = earlier;
  }
  return foldSource(
    fold,
    () => Date.parse(info.to),
    () => ({ recording: { ...info, demo } }),
  );
}
