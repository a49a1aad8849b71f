import { CONFIGURATION_RESOURCE, type Target } from '../model/target';
import { kubectl, type Setup } from '../rules/rule';

export interface Operation {
  op: 'test' | 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

/** A change and its inverse. Each begins with tests, so that it applies only to what it was made for. */
export interface Reversible {
  apply: Operation[];
  undo: Operation[];
}

/** Shows in managedFields, and so in the feed of changes. */
export const FIELD_MANAGER = 'hookline-bypass';

export function replace(path: string, from: unknown, to: unknown): Reversible {
  const step = (old: unknown, value: unknown): Operation[] => [
    { op: 'test', path, value: old },
    { op: 'replace', path, value },
  ];
  return { apply: step(from, to), undo: step(to, from) };
}

/** Adds to a list that the object may lack. A test for null passes where a field is absent. */
export function append(path: string, items: unknown[], item: unknown): Reversible {
  const [place, value] = items.length === 0 ? [path, [item]] : [`${path}/${items.length}`, item];
  return {
    apply: [
      { op: 'test', path, value: items.length === 0 ? null : items },
      { op: 'add', path: place, value },
    ],
    undo: [
      { op: 'test', path: place, value },
      { op: 'remove', path: place },
    ],
  };
}

/** Up to the patch itself, which is the last word. */
export function patchCommand(setup: Pick<Setup, 'cluster'>, { kind, configuration }: Target): string {
  return kubectl(
    setup,
    'patch',
    CONFIGURATION_RESOURCE[kind],
    configuration,
    `--field-manager=${FIELD_MANAGER}`,
    '--type=json',
    '-p',
  );
}
