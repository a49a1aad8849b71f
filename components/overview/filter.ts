import { isFailing } from '@/lib/model/finding';
import type { BackendSummary } from '@/lib/wire/health';
import { matcher } from '../data/search';

export const SHOW = ['all', 'failing', 'warnings', 'unknown', 'serving'] as const;
export type Show = (typeof SHOW)[number];

export const SHOWS: Record<Show, (backend: Pick<BackendSummary, 'status' | 'severity'>) => boolean> = {
  all: () => true,
  failing: ({ status }) => isFailing(status),
  warnings: ({ severity }) => severity === 'warning',
  unknown: ({ status }) => status === 'unknown',
  serving: ({ status }) => status === 'serving',
};

export function searchBackends(backends: BackendSummary[], text: string): BackendSummary[] {
  const matches = matcher(text);
  return backends.filter(({ id, name, code, cause, summary, targets }) =>
    matches(id, name, code, cause, summary, ...targets.map((target) => target.id)),
  );
}
