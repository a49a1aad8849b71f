import { readFileSync } from 'node:fs';
import { Backend, type Behaviour, type Kind, statePath, type TargetOptions } from '@/e2e/lab';
import {
  BOTH_ROUTES,
  type Build,
  degraded,
  down,
  healthy,
  IMPATIENT,
  inPod,
  on,
  REFUSED,
  type Setup,
  TIMED_OUT,
  UNAVAILABLE,
} from './setup';

const NOT_FOUND = /could not find the requested resource|404 page not found/;
const INVALID = /invalid webhook response/;
const CHOSEN = /the lab chose this status/;
const review = { review: true };
const failOpen = { spec: { failurePolicy: 'Ignore' } };

const behaving = (kind: Kind, behaviour: Behaviour, options?: TargetOptions): Build =>
  inPod(kind, { behaviour }, options);
const oneOfTwo = (kind: Kind, behaviour: Behaviour, options?: TargetOptions): Build =>
  inPod(kind, { perPod: [{}, behaviour] }, options);
const wantingCertificate = (): Behaviour => ({ clientCa: readFileSync(statePath('ca.crt'), 'utf8') });
const nowhere = (kind: Kind, spec: TargetOptions['spec']): Build =>
  on(kind, ({ sandbox, name }) => new Backend(sandbox.namespace, name), { spec });

const admission: Setup[] = [
  healthy('a validating webhook', inPod('validating')),
  healthy('a mutating webhook that patches', behaving('mutating', { fault: 'patch' })),
  healthy('two good replicas', oneOfTwo('validating', {}), { replicated: true }),
  healthy('a policy that denies everything', behaving('validating', { fault: 'deny' })),
  healthy('an answer with HTTP 201', behaving('validating', { status: 201 })),
  healthy('an answer labelled as text', behaving('validating', { contentType: 'text/plain' })),
  healthy(
    'an answer that takes 1.5 s of 30',
    behaving('validating', { delayMs: 1500 }, { spec: { timeoutSeconds: 30 } }),
  ),
  healthy(
    'a v1beta1 answer with the wrong uid',
    behaving('validating', { fault: 'wrong-uid' }, { spec: { admissionReviewVersions: ['v1beta1'] } }),
  ),
  healthy('a webhook that fails open', inPod('mutating', {}, failOpen)),
  healthy('a 30 s timeout, failing closed, on its own resources', async (site) => {
    const resource = await inPod('conversion')(site);
    const spec = { timeoutSeconds: 30, namespaceSelector: {}, objectSelector: {} };
    return site.sandbox.target('validating', resource.backend, { resource, spec });
  }),

  down('a wrong path', 'path-not-found', NOT_FOUND, inPod('validating', {}, { path: '/v2/validate' })),
  down(
    'a wrong path, failing open',
    'path-not-found',
    NOT_FOUND,
    inPod('mutating', {}, { path: '/wrong', ...failOpen }),
  ),
  down('plain HTTP', 'not-tls', /HTTP response to HTTPS client/, behaving('validating', { transport: 'plain' })),
  down(
    'a Ready pod that does not listen',
    'ready-not-serving',
    REFUSED,
    behaving('validating', { transport: 'closed' }),
  ),
  down(
    'a pod that resets connections',
    'ready-not-serving',
    /connection reset/,
    behaving('validating', { transport: 'reset' }),
  ),
  down(
    'a pod that accepts and says nothing',
    'connection-timeout',
    TIMED_OUT,
    behaving('validating', { transport: 'silent' }, IMPATIENT),
  ),
  down(
    'a handler that hangs',
    'handler-timeout',
    TIMED_OUT,
    behaving('validating', { fault: 'hang' }, IMPATIENT),
    review,
  ),
  down(
    'a handler slower than its timeout',
    'handler-timeout',
    TIMED_OUT,
    behaving('mutating', { delayMs: 4000 }, IMPATIENT),
    review,
  ),
  down(
    'an endless answer',
    ['handler-timeout', 'invalid-response'],
    TIMED_OUT,
    behaving('validating', { fault: 'endless' }, IMPATIENT),
    review,
  ),
  down(
    'a handler that drops the connection',
    'invalid-response',
    /EOF/,
    behaving('validating', { fault: 'drop' }),
    review,
  ),
  down('HTTP 500', 'handler-not-ready', CHOSEN, behaving('validating', { fault: 500 }), review),
  down('HTTP 400', 'invalid-response', /rejected our request/, behaving('validating', { fault: 400 }), review),
  down(
    'a denial with code 503',
    'handler-not-ready',
    /denied the request/,
    behaving('validating', { synced: false }),
    review,
  ),
  down(
    'an answer with HTTP 207',
    'invalid-response',
    /failed calling webhook/,
    behaving('validating', { status: 207 }),
    review,
  ),
  down('an empty 204', 'invalid-response', /failed calling webhook/, behaving('validating', { fault: 204 }), review),
  down(
    'a web page for an answer',
    'invalid-response',
    /failed calling webhook/,
    behaving('validating', { fault: 'not-json' }),
    review,
  ),
  down(
    'an answer with the wrong uid',
    'invalid-response',
    INVALID,
    behaving('validating', { fault: 'wrong-uid' }),
    review,
  ),
  down('an answer with no kind', 'invalid-response', INVALID, behaving('mutating', { fault: 'wrong-kind' }), review),
  down(
    'an answer with no response',
    'invalid-response',
    INVALID,
    behaving('validating', { fault: 'no-response' }),
    review,
  ),
  down('a validator that patches', 'invalid-response', INVALID, behaving('validating', { fault: 'patch' }), review),
  down(
    'a patch with no type',
    'invalid-response',
    INVALID,
    behaving('mutating', { fault: 'patch-without-type' }),
    review,
  ),

  degraded(
    'one replica of two does not listen',
    'ready-not-serving',
    REFUSED,
    oneOfTwo('validating', { transport: 'closed' }),
  ),
  degraded('one replica of two lacks the path', 'path-not-found', NOT_FOUND, oneOfTwo('mutating', { fault: 404 })),
  degraded(
    'one replica of two is not synced',
    'handler-not-ready',
    /denied the request/,
    oneOfTwo('validating', { synced: false }),
    review,
  ),

  healthy(
    'a client certificate that only the API server has',
    async ({ mutualTls, name }) =>
      mutualTls.target('validating', await mutualTls.pods(name, { behaviour: wantingCertificate() })),
    { blind: BOTH_ROUTES },
  ),
  down(
    'a client certificate that the API server lacks too',
    undefined,
    /certificate required|connection reset|broken pipe|EOF/,
    (site) => behaving('validating', wantingCertificate())(site),
    { blind: BOTH_ROUTES },
  ),

  healthy('no rules, and no Service', nowhere('validating', { rules: [] }), { real: 'inactive' }),
  healthy(
    'a selector that contradicts itself, and no Service',
    nowhere('mutating', {
      objectSelector: { matchExpressions: ['Exists', 'DoesNotExist'].map((operator) => ({ key: 'off', operator })) },
    }),
    { real: 'inactive' },
  ),
  healthy(
    'a match condition of false, and no Service',
    nowhere('validating', { matchConditions: [{ name: 'off', expression: 'false' }] }),
    { real: 'inactive' },
  ),
];

const schema = { openAPIV3Schema: { type: 'object' } };
const conversion: Setup[] = [
  healthy('a conversion webhook', inPod('conversion')),
  down(
    'a conversion webhook with a wrong path',
    'path-not-found',
    NOT_FOUND,
    inPod('conversion', {}, { path: '/wrong' }),
  ),
  down(
    'a conversion webhook that does not listen',
    'ready-not-serving',
    REFUSED,
    behaving('conversion', { transport: 'closed' }),
  ),
  down(
    'a conversion webhook that gives HTTP 500',
    'handler-not-ready',
    CHOSEN,
    behaving('conversion', { fault: 500 }),
    review,
  ),
  down(
    'a conversion with the wrong uid',
    'invalid-response',
    /expected response.uid/,
    behaving('conversion', { fault: 'wrong-uid' }),
    review,
  ),
  down(
    'a conversion that reports failure',
    ['invalid-response', 'handler-not-ready'],
    /cannot convert/,
    behaving('conversion', { fault: 'conversion-failed' }),
    review,
  ),
  healthy(
    'a conversion webhook with one version, and no Service',
    nowhere('conversion', { versions: [{ name: 'v2', served: true, storage: true, schema }] }),
    { real: 'inactive', tolerated: ['service-missing'] },
  ),
];

const apiServices: Setup[] = [
  healthy('an APIService', inPod('apiservice')),
  healthy('an APIService with legacy discovery only', behaving('apiservice', { legacyDiscoveryOnly: true })),
  healthy('an APIService that wants the front proxy’s certificate', (site) =>
    behaving('apiservice', wantingCertificate())(site),
  ),
  down('an APIService that gives HTTP 500', 'discovery-failing', UNAVAILABLE, behaving('apiservice', { fault: 500 })),
  down('an APIService that gives HTTP 404', 'discovery-failing', UNAVAILABLE, behaving('apiservice', { fault: 404 })),
  down(
    'an APIService that does not listen',
    'ready-not-serving',
    UNAVAILABLE,
    behaving('apiservice', { transport: 'closed' }),
  ),
  degraded(
    'an APIService whose discovery document is corrupt',
    'discovery-stale',
    /stale GroupVersion/,
    behaving('apiservice', { fault: 'corrupt-aggregated-discovery' }),
  ),
  degraded(
    'one APIService replica of two does not listen',
    'ready-not-serving',
    REFUSED,
    oneOfTwo('apiservice', { transport: 'closed' }),
  ),
];

export const handlerSetups: Setup[] = [...admission, ...conversion, ...apiServices];
