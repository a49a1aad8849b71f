import { z } from 'zod';

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

const Requirement = z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() });
type Requirement = z.infer<typeof Requirement>;

export const LabelSelector = z.object({
  matchLabels: Labels.optional(),
  matchExpressions: z.array(Requirement).optional(),
});
export type LabelSelector = z.infer<typeof LabelSelector>;

export function requirementsOf(selector: LabelSelector): Requirement[] {
  const equalities = Object.entries(selector.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...equalities, ...(selector.matchExpressions ?? [])];
}

/** apimachinery labels/selector.go, Requirement.Matches. */
function accepts({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  if (operator === 'Exists') return value !== undefined;
  if (operator === 'DoesNotExist') return value === undefined;
  const listed = value !== undefined && values.includes(value);
  return operator === 'In' ? listed : !listed;
}

export function selects(selector: LabelSelector, labels: Labels): boolean {
  return requirementsOf(selector).every((requirement) =>
    accepts(requirement, Object.hasOwn(labels, requirement.key) ? labels[requirement.key] : undefined),
  );
}

/** Whether its requirements contradict each other, so that no labels at all could pass. */
export function isContradictory(selector: LabelSelector): boolean {
  const requirements = requirementsOf(selector);
  return requirements.some(({ key }) => {
    const onKey = requirements.filter((requirement) => requirement.key === key);
    // No label value holds a space, so this stands for every value that the selector does not name.
    const candidates = [undefined, ' ', ...onKey.flatMap(({ values = [] }) => values)];
    return !candidates.some((value) => onKey.every((requirement) => accepts(requirement, value)));
  });
}

/** Sorted, so that equal selectors share a watch. */
export function formatLabels(labels: Labels): string {
  return formatSelector({ matchLabels: labels }).split(',').sort().join(',');
}

/** As kubectl's -l and the API's labelSelector take it. */
export function formatSelector(selector: LabelSelector): string {
  return requirementsOf(selector)
    .map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      if (operator === 'DoesNotExist') return `!${key}`;
      if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
      return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    })
    .join(',');
}
