import { z } from 'zod';
import { DAY, HOUR, MINUTE, SECOND } from '@/lib/text';
import { UserError } from './user-error';

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** As Go writes them, in milliseconds: 50ms, 2s, 1m30s. */
export const Duration = z.coerce
  .string()
  .refine(
    (text) => text === '0' || (text !== '' && text.replace(DURATION_PART, '') === ''),
    'must be a duration with a unit, such as 50ms, 2s or 1m30s',
  )
  .transform((text) =>
    [...text.matchAll(DURATION_PART)].reduce(
      (total, [, amount, unit = '']) => total + Number(amount) * (UNITS[unit] ?? 0),
      0,
    ),
  );

const SIZE_UNITS: Record<string, number> = { M: 1e6, G: 1e9, Mi: 2 ** 20, Gi: 2 ** 30 };
const SIZE = /^(\d+(?:\.\d+)?)([MG]i?)B?$/;

/** As Kubernetes writes them, in bytes: 500M, 2Gi. */
const Size = z.coerce
  .string()
  .regex(SIZE, 'must be a size with a unit, such as 500M or 2Gi')
  .transform((text) => Number.parseFloat(text) * (SIZE_UNITS[text.replace(SIZE, '$2')] ?? 0));

/** Timers hold no more than 24 days. */
export const Period = Duration.refine((ms) => ms >= 10 && ms <= DAY, 'must be between 10ms and 24h');
const whole = (min: number, max: number): z.ZodType<number> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce
    .string()
    .regex(/^\d+$/, error)
    .transform(Number)
    .pipe(z.number(error).min(min, error).max(max, error));
};

const WebUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must hold no user name or password');

export type Group = 'cluster' | 'probing' | 'serving';

export interface Setting {
  group: Group;
  /** What the flag takes. A switch has none. */
  value?: string;
  repeats?: boolean;
  /** It has no flag, which any user of the machine could read, and no message quotes it. */
  secret?: boolean;
  about: string;
  schema: z.ZodType;
}

/** Every setting, by its name in camel case. Its flag is that name with hyphens. */
export const SETTINGS = {
  kubeconfig: {
    group: 'cluster',
    value: 'FILE',
    about: 'the kubeconfig, if not that in KUBECONFIG or ~/.kube/config',
    schema: z.string().optional(),
  },
  context: { group: 'cluster', value: 'NAME', about: 'the kubeconfig context', schema: z.string().optional() },
  via: {
    group: 'probing',
    value: 'WAY',
    about: 'how to reach pods: auto, direct or port-forward',
    schema: z.enum(['auto', 'direct', 'port-forward'], 'must be auto, direct or port-forward').default('auto'),
  },
  routing: {
    group: 'probing',
    value: 'MODE',
    about: 'what the API server dials: service, endpoints (with --enable-aggregator-routing) or unknown',
    schema: z.enum(['unknown', 'service', 'endpoints'], 'must be service, endpoints or unknown').default('unknown'),
  },
  review: { group: 'probing', about: 'send dry-run reviews to every target', schema: z.boolean().optional() },
  reviewTarget: {
    group: 'probing',
    value: 'GLOB',
    repeats: true,
    about: 'send dry-run reviews to these targets',
    schema: z.array(z.string()).default([]),
  },
  sample: {
    group: 'probing',
    value: 'FILE',
    about: 'send this manifest as a dry-run write, to test the whole path',
    schema: z.string().min(1, 'must name a file').optional(),
  },
  interval: {
    group: 'probing',
    value: 'TIME',
    about: 'between probes at rest (2s direct, 10s by port-forward)',
    schema: Period.optional(),
  },
  fastInterval: {
    group: 'probing',
    value: 'TIME',
    about: 'between probes during a change (50ms direct, 200ms by port-forward)',
    schema: Period.optional(),
  },
  calmAfter: {
    group: 'probing',
    value: 'TIME',
    about: 'from the last change until probing slows (30s)',
    schema: Period.prefault('30s'),
  },
  maxRate: {
    group: 'probing',
    value: 'N',
    about: 'direct probes a second (500)',
    schema: whole(1, 100_000).default(500),
  },
  maxForwardRate: {
    group: 'probing',
    value: 'N',
    about: 'port-forward probes a second (20)',
    schema: whole(1, 1000).default(20),
  },
  maxInFlight: {
    group: 'probing',
    value: 'N',
    about: 'requests out at once for one endpoint or sample (20)',
    schema: whole(1, 1000).default(20),
  },
  metricsInterval: {
    group: 'probing',
    value: 'TIME',
    about: "between reads of the API server's metrics at rest (30s)",
    schema: Period.refine((ms) => ms >= SECOND, 'must be at least 1s').prefault('30s'),
  },
  stall: {
    group: 'probing',
    value: 'TIME',
    about: 'a discovery answer slower than this is a blip (1s)',
    schema: Period.prefault('1s'),
  },
  discoveryTimeout: {
    group: 'probing',
    value: 'TIME',
    about: 'how long a discovery attempt may take (10s)',
    schema: Period.prefault('10s'),
  },
  outageAttempts: {
    group: 'probing',
    value: 'N',
    about: 'failed attempts that make an outage (3)',
    schema: whole(1, 100).default(3),
  },
  outageSpacing: {
    group: 'probing',
    value: 'TIME',
    about: 'between those attempts (5s)',
    schema: Period.prefault('5s'),
  },
  host: {
    group: 'serving',
    value: 'ADDRESS',
    about: 'the address to listen on (127.0.0.1)',
    schema: z.string().min(1, 'must not be empty').default('127.0.0.1'),
  },
  port: { group: 'serving', value: 'N', about: 'the port to listen on (7380)', schema: whole(0, 65_535).default(7380) },
  dataDir: {
    group: 'serving',
    value: 'DIR',
    about: "where history is kept (the user's data directory)",
    schema: z.string().min(1, 'must not be empty').optional(),
  },
  history: { group: 'serving', about: 'keep history on disk', schema: z.boolean().default(true) },
  retention: {
    group: 'serving',
    value: 'TIME',
    about: 'how long history is kept (30d)',
    schema: Duration.refine((ms) => ms >= 2 * HOUR, 'must be at least 2h').prefault('30d'),
  },
  maxHistorySize: {
    group: 'serving',
    value: 'SIZE',
    about: "the size at which a cluster's oldest history is dropped (512Mi)",
    schema: Size.refine((bytes) => bytes >= 16e6, 'must be at least 16M').prefault('512Mi'),
  },
  localPort: {
    group: 'serving',
    value: 'N',
    about: 'also listen on this port of 127.0.0.1, with no sign-in',
    schema: whole(0, 65_535).optional(),
  },
  tlsCert: {
    group: 'serving',
    value: 'FILE',
    about: 'serve HTTPS with this PEM certificate chain',
    schema: z.string().optional(),
  },
  tlsKey: { group: 'serving', value: 'FILE', about: "that certificate's PEM key", schema: z.string().optional() },
  signInGrace: {
    group: 'serving',
    value: 'TIME',
    about: 'how long those signed in stay in while their tokens cannot be reviewed (1h)',
    schema: Duration.refine((ms) => ms <= DAY, 'must be 24h at most').prefault('1h'),
  },
  notifyUrl: {
    group: 'serving',
    value: 'URL',
    secret: true,
    about: 'a Slack-compatible webhook to tell of outages and disturbed rollouts',
    schema: WebUrl.optional(),
  },
  publicUrl: {
    group: 'serving',
    value: 'URL',
    about: 'where people open this dashboard, for links in notifications',
    schema: WebUrl.optional(),
  },
  clusterName: {
    group: 'serving',
    value: 'NAME',
    about: "what notifications call the cluster (the kubeconfig's context)",
    schema: z.string().optional(),
  },
  logLevel: {
    group: 'serving',
    value: 'LEVEL',
    about: 'debug, info, warn or error (info)',
    schema: z.enum(['debug', 'info', 'warn', 'error'], 'must be debug, info, warn or error').default('info'),
  },
  logFormat: {
    group: 'serving',
    value: 'FORMAT',
    about: 'text, json, or auto: text on a terminal (auto)',
    schema: z.enum(['auto', 'text', 'json'], 'must be auto, text or json').default('auto'),
  },
} as const satisfies Record<string, Setting>;

export type Settings = { [Name in keyof typeof SETTINGS]: z.output<(typeof SETTINGS)[Name]['schema']> };

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function settingsIn(groups: Group[]): [string, Setting][] {
  return Object.entries<Setting>(SETTINGS).filter(([, { group, secret }]) => groups.includes(group) && !secret);
}

/** Checks one value, and names where it came from if it is wrong. */
export function parseValue<Value>(schema: z.ZodType<Value>, value: unknown, origin: string, secret = false): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(`${origin} ${parsed.error.issues[0]?.message}${secret ? '' : `, not ${JSON.stringify(value)}`}.`);
}
