import type { Provenance } from '../model/target';
import { SECOND } from '../text';

/** Kubernetes cuts the time of a write to whole seconds, and the watch takes a moment. */
const SAME_WRITE_MS = 3 * SECOND;

type Written = { provenance?: Provenance };

/**
 * The field manager that made a change, if the object's metadata shows it. A write that only removes fields leaves no
 * mark there, and must not be laid at the door of whoever wrote before.
 */
export function managerOf(
  { at, before, after }: { at: number; before?: Written; after: Written },
  field?: keyof NonNullable<Provenance['owners']>,
): string | undefined {
  const { manager, writtenAt = 0, owners } = after.provenance ?? {};
  const fresh = writtenAt > (before?.provenance?.writtenAt ?? -1) || Math.abs(at - writtenAt) < SAME_WRITE_MS;
  return (field && owners?.[field]) ?? (fresh ? manager : undefined);
}
