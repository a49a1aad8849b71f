import { z } from 'zod';
import type { Bundle, Certificate } from '../model/certificate';
import type { Service } from '../model/facts';
import { backendId, type Target } from '../model/target';
import type { Workload } from '../model/workload';
import { utc } from '../text';

/** A field as it was and as it is. A side on which it is unset is left out. */
export const Difference = z.object({ field: z.string(), before: z.string().optional(), after: z.string().optional() });
export type Difference = z.infer<typeof Difference>;

type Fields = Record<string, unknown>;

function show(value: unknown): string | undefined {
  if (typeof value === 'string' || value === undefined) return value;
  const text = JSON.stringify(value);
  return text === '{}' || text === '[]' ? undefined : text;
}

function compare(old: Fields, current: Fields): Difference[] {
  return [...new Set([...Object.keys(old), ...Object.keys(current)])]
    .map((field) => ({ field, before: show(old[field]), after: show(current[field]) }))
    .filter(({ before, after }) => before !== after);
}

/** All but the bundle. An APIService's condition and a webhook's place in its list change no call. */
export function configurationDifferences(before: Target, after: Target): Difference[] {
  const fields = ({ address, path, timeoutSeconds, reviewVersions, admission, conversion }: Target): Fields => ({
    backend: backendId(address),
    path,
    timeoutSeconds,
    reviewVersions,
    ...admission,
    ...conversion,
    index: undefined,
  });
  return compare(fields(before), fields(after));
}

function describe({ subject, notAfter, fingerprint }: Certificate): string {
  return `${subject || 'no subject'}, until ${utc(notAfter)}, SHA-256 ${fingerprint.slice(0, 12)}`;
}

export function certificateDifferences(before: Certificate[], after: Certificate[]): Difference[] {
  const only = (these: Certificate[], those: Certificate[]): string[] =>
    these.filter(({ fingerprint }) => !those.some((other) => other.fingerprint === fingerprint)).map(describe);
  const [gone, come] = [only(before, after), only(after, before)];
  return Array.from({ length: Math.max(gone.length, come.length) }, (_, index) => ({
    field: 'certificate',
    before: gone[index],
    after: come[index],
  }));
}

export function bundleDifferences(before: Bundle, after: Bundle): Difference[] {
  return [
    ...compare({ caBundle: before.state }, { caBundle: after.state }),
    ...certificateDifferences(before.certificates, after.certificates),
  ];
}

export function serviceDifferences(before: Service, after: Service): Difference[] {
  return compare({ ...before, provenance: undefined }, { ...after, provenance: undefined });
}

export function workloadDifferences(before: Workload, after: Workload): Difference[] {
  const fields = ({ desired, strategy, labels, restartedAt, graceSeconds, containers }: Workload): Fields => ({
    replicas: desired,
    strategy,
    labels,
    restartedAt,
    graceSeconds,
    ...Object.fromEntries(
      containers.flatMap(({ name, ...rest }) =>
        Object.entries(rest).map(([field, value]) => [`${name}: ${field}`, value]),
      ),
    ),
  });
  const differences = compare(fields(before), fields(after));
  // Environment and arguments are not kept, so of a change to those only the template's digest tells.
  return differences.length > 0
    ? differences
    : compare({ 'pod template': before.template }, { 'pod template': after.template });
}
