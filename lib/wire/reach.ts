import { z } from 'zod';
import { Status } from '../model/finding';
import { Headline, Meta, Time } from './common';

/** The first few of a list that may be long. */
const some = <Item extends z.ZodType>(item: Item): z.ZodObject<{ total: z.ZodNumber; first: z.ZodArray<Item> }> =>
  z.object({ total: z.number(), first: z.array(item) });

export const ReachView = z.object({
  meta: Meta,
  target: z.string(),
  /** What a failure does, in a sentence. */
  summary: z.string(),
  /** Absent for a conversion webhook and an APIService, which have no rules. */
  admission: z
    .object({
      requests: z.array(z.object({ doing: z.string(), what: z.array(z.string()) })),
      /** Named by its rules, and not listed by discovery. */
      unserved: z.array(z.string()),
      /** Whether it takes cluster-scoped objects, which no namespaceSelector spares. */
      clusterScoped: z.boolean(),
      /** Absent if it takes nothing that a namespaceSelector applies to. */
      namespaces: z.object({ selector: z.string(), taken: some(z.string()), spared: some(z.string()) }).optional(),
      objectSelector: z.string(),
      conditions: z.array(z.object({ name: z.string(), expression: z.string() })),
    })
    .optional(),
  /** Of all requests that went through admission, from 0 to 1, where the API server's metrics tell. */
  share: z.number().optional(),
  /** Absent without the right to list events. */
  casualties: some(
    z.object({ namespace: z.string(), kind: z.string(), name: z.string(), denied: z.boolean(), reportedAt: Time }),
  ).optional(),
  stuck: some(z.string()),
});
export type ReachView = z.infer<typeof ReachView>;

export const RequestCall = z.object({
  id: z.string(),
  kind: z.string(),
  name: z.string(),
  configuration: z.string(),
  backend: z.string(),
  status: Status,
  failurePolicy: z.string(),
  timeoutSeconds: z.number(),
  /** It is called a second time if a later webhook changes the object. */
  reinvoked: z.boolean(),
  verdict: z.enum(['yes', 'no', 'may']),
  /** What leaves the request out, or what cannot be told. */
  reasons: z.array(z.string()),
});
export type RequestCall = z.infer<typeof RequestCall>;

export const RequestView = z.object({
  meta: Meta,
  headline: Headline,
  /** In the order of the calls. Validating webhooks are called all at once. The resource's converter or APIService is last. */
  calls: z.array(RequestCall),
  /** Their rules take the request, and a selector or a condition leaves it out. */
  skipped: some(RequestCall),
  /** If each admission webhook takes its whole timeout, once. */
  worstWaitSeconds: z.number(),
  deadlineSeconds: z.number(),
  namespaced: z.boolean(),
  /** What may be asked for next: resources and namespaces like the given ones. */
  suggestions: z.object({ resources: z.array(z.string()), namespaces: z.array(z.string()) }),
});
export type RequestView = z.infer<typeof RequestView>;
