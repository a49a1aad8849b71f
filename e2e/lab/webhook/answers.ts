import type { Behaviour } from './behaviour';

export interface Answer {
  status: number;
  body: unknown;
  contentType?: string;
}

interface Review {
  apiVersion: string;
  kind: string;
  request: { uid: string; desiredAPIVersion?: string; objects?: object[] };
}

export interface Situation {
  server: string;
  behaviour: Behaviour;
  synced: boolean;
}

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const PATCH = Buffer.from('[{"op":"add","path":"/metadata/annotations","value":{"mutated":"yes"}}]').toString('base64');

export function answer(path: string, accept: string, body: string, situation: Situation): Answer {
  const { behaviour, synced } = situation;
  const admission = /^\/(validate|mutate)/.test(path);
  if (!admission && path !== '/convert' && !path.startsWith('/apis'))
    return { status: 404, body: '404 page not found' };
  if (typeof behaviour.fault === 'number') return { status: behaviour.fault, body: 'the lab chose this status' };
  if (behaviour.fault === 'not-json') return { status: 200, body: '<h1>It works!</h1>', contentType: 'text/html' };
  if (!admission && !synced) return { status: 503, body: 'not synced yet' };
  if (path.startsWith('/apis')) return discovery(path, accept, behaviour);

  const review = parseReview(body);
  // As controller-runtime does: HTTP 200, with the error inside.
  if (!review) return { status: 200, body: { response: denial(400, 'the request body is not a review') } };
  const response = admission ? admit(situation) : convert(review, behaviour);
  const uid = behaviour.fault === 'wrong-uid' ? 'another' : review.request.uid;
  return {
    status: behaviour.status ?? 200,
    contentType: behaviour.contentType,
    body: {
      apiVersion: review.apiVersion,
      kind: behaviour.fault === 'wrong-kind' ? undefined : review.kind,
      response: behaviour.fault === 'no-response' ? undefined : { uid, ...response },
    },
  };
}

function parseReview(body: string): Review | undefined {
  try {
    const review = JSON.parse(body);
    return review.request ? review : undefined;
  } catch {
    return undefined;
  }
}

function denial(code: number, message: string): object {
  return { allowed: false, status: { code, message } };
}

function admit({ server, behaviour: { fault }, synced }: Situation): object {
  // The API server hands warnings to its client, which so learns who answered.
  const warnings = [`answered by ${server}`];
  if (!synced || fault === 'deny-503') return { ...denial(503, 'the cache is not synced yet'), warnings };
  if (fault === 'deny') return { ...denial(403, 'the policy forbids this'), warnings };
  if (fault === 'patch') return { allowed: true, patch: PATCH, patchType: 'JSONPatch', warnings };
  if (fault === 'patch-without-type') return { allowed: true, patch: PATCH, warnings };
  return { allowed: true, warnings };
}

function convert({ request }: Review, { fault }: Behaviour): object {
  if (fault === 'conversion-failed') return { result: { status: 'Failure', message: 'cannot convert' } };
  const convertedObjects = request.objects?.map((object) => ({ ...object, apiVersion: request.desiredAPIVersion }));
  return { result: { status: 'Success' }, convertedObjects };
}

function discovery(path: string, accept: string, { group, legacyDiscoveryOnly, fault }: Behaviour): Answer {
  if (path === '/apis' && group && !legacyDiscoveryOnly && accept.includes('v=v2;as=APIGroupDiscoveryList')) {
    const responseKind = { group, version: 'v1', kind: 'Gauge' };
    const resources = [
      { resource: 'gauges', singularResource: 'gauge', responseKind, scope: 'Cluster', verbs: ['get'] },
    ];
    const items = [{ metadata: { name: group }, versions: [{ version: 'v1', resources, freshness: 'Current' }] }];
    const body = { apiVersion: 'apidiscovery.k8s.io/v2', kind: 'APIGroupDiscoveryList', items };
    return { status: 200, contentType: AGGREGATED, body: fault === 'corrupt-aggregated-discovery' ? '{' : body };
  }
  const groupVersion = /^\/apis\/([^/]+\/[^/]+)$/.exec(path)?.[1];
  if (!groupVersion) return { status: 404, body: '404 page not found' };
  const resources = [{ name: 'gauges', singularName: 'gauge', kind: 'Gauge', namespaced: false, verbs: ['get'] }];
  return { status: 200, body: { apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources } };
}
