import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ProbeResult } from '@/lib/model/probe';
import { type ReviewSubject, sendReview } from './review';
import { judgeReply } from './review-reply';
import { buildReview, type Review } from './review-request';
import { listenHttps } from './testing/servers';

const validating = {
  type: 'validating',
  reviewVersions: ['v9', 'v1'],
  operation: 'CREATE',
  resource: { group: '', version: 'v1', resource: 'pods' },
  kind: { group: '', version: 'v1', kind: 'Pod' },
  namespace: 'default',
} satisfies ReviewSubject;
const subjects = {
  validating,
  mutating: { ...validating, type: 'mutating' },
  deleting: { ...validating, type: 'mutating', operation: 'DELETE' },
  beta: { ...validating, type: 'mutating', reviewVersions: ['v1beta1', 'v1'] },
  conversion: { type: 'conversion', reviewVersions: ['v1'], desiredApiVersion: 'example.com/v2' },
} satisfies Record<string, ReviewSubject>;
type Name = keyof typeof subjects;

const answer = ({ apiVersion, kind, request }: Review, response: object = {}, envelope: object = {}) =>
  JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true, ...response }, ...envelope });

function judge(name: Name, response: object, envelope = {}, status = 200) {
  const review = buildReview(subjects[name], 'uid') as Review;
  return judgeReply(subjects[name], review, status, Buffer.from(answer(review, response, envelope)));
}

describe('the contract', () => {
  const patch = btoa('[{"op":"add","path":"/a","value":1}]');
  const patchType = 'JSONPatch';

  test.each<[Name, object, string]>([
    ['validating', {}, 'ok'],
    ['validating', { allowed: false, status: { code: 403 } }, 'ok'],
    ['validating', { allowed: false, status: { code: 500 } }, 'ok'],
    ['validating', { allowed: null, status: null, patch: null, patchType: null, warnings: null }, 'ok'],
    ['validating', { allowed: false, status: { code: 503 } }, 'not-ready'],
    ['validating', { allowed: 'true' }, 'invalid-response'],
    ['validating', { uid: 'other' }, 'invalid-response'],
    ['validating', { patch, patchType }, 'invalid-response'],
    ['validating', { patchType }, 'invalid-response'],
    ['mutating', { patch, patchType }, 'ok'],
    ['mutating', { patch: btoa('null'), patchType }, 'ok'],
    ['mutating', { patch }, 'invalid-response'],
    ['mutating', { patchType }, 'invalid-response'],
    ['mutating', { patch, patchType: 'Merge' }, 'invalid-response'],
    ['mutating', { patch: btoa('{}'), patchType }, 'invalid-response'],
    ['mutating', { patch: '[]', patchType }, 'invalid-response'],
    ['deleting', { patch, patchType }, 'invalid-response'],
    ['deleting', { patch: btoa('[]'), patchType }, 'ok'],
    ['beta', { uid: '', patch }, 'ok'],
    ['conversion', { result: { status: 'Success' }, convertedObjects: null }, 'ok'],
    ['conversion', { result: { status: 'Success' }, convertedObjects: [{}] }, 'invalid-response'],
    ['conversion', { result: { status: 'Success' }, uid: '' }, 'invalid-response'],
    ['conversion', { result: { status: 'Failure' } }, 'invalid-response'],
  ])('%s answering %j is %s', (name, response, outcome) => expect(judge(name, response).outcome).toBe(outcome));

  test.each<[Name, object, string]>([
    ['validating', { kind: undefined }, 'invalid-response'],
    ['validating', { apiVersion: 'admission.k8s.io/v1beta1' }, 'invalid-response'],
    ['beta', { apiVersion: undefined, kind: undefined }, 'ok'],
    ['beta', { response: null }, 'invalid-response'],
  ])('%s wrapped in %j is %s', (name, envelope, outcome) => expect(judge(name, {}, envelope).outcome).toBe(outcome));

  test.each([
    [206, 'ok'],
    [207, 'invalid-response'],
    [400, 'invalid-response'],
    [401, 'wants-credentials'],
    [403, 'wants-credentials'],
    [404, 'not-found'],
    [500, 'not-ready'],
  ])('HTTP %i is %s', (httpStatus, outcome) => {
    expect(judge('validating', {}, {}, httpStatus)).toMatchObject({ outcome, httpStatus });
  });

  test("the pod's words are one steady line", () => {
    const message = `\u202ecache\nnot synced after 12.5s for ${crypto.randomUUID()}`;
    expect(judge('validating', { allowed: false, status: { code: 503, message } }).detail).toBe(
      'denied with code 503: cache not synced after # for #',
    );
  });

  test('any reply gets a bounded, printable verdict', () => {
    const words = fc.string({ unit: 'binary', maxLength: 600, size: 'max' });
    const status = fc.record({ code: fc.constant(503), message: words });
    const field = fc.constantFrom('uid', 'allowed', 'status', 'result', 'patch', 'patchType', 'warnings', 'kind');
    const fields = fc.dictionary(field, fc.oneof(fc.jsonValue(), fc.constant(false), status, words), { maxKeys: 2 });
    fc.assert(
      fc.property(
        fc.constantFrom(...(Object.keys(subjects) as Name[])),
        fields,
        fields,
        fc.uint8Array(),
        (name, response, envelope, junk) => {
          expect(ProbeResult.parse(judge(name, response, envelope)).detail ?? '').toMatch(/^\P{C}{0,250}$/u);
          const review = buildReview(subjects[name], 'uid') as Review;
          expect(judgeReply(subjects[name], review, 200, Buffer.from(junk)).outcome).toBe('invalid-response');
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('on the wire', () => {
  const allow = async (request: IncomingMessage, response: ServerResponse) =>
    response.end(request.method === 'POST' ? answer((await json(request)) as Review) : '');
  const send = async (handler: Parameters<typeof listenHttps>[0], overrides = {}) =>
    sendReview({ ...(await listenHttps(handler)), subject: validating, ...overrides });

  test('the review is a complete dry run, without credentials', async () => {
    let seen: unknown;
    const result = await send(async (request, response) => {
      const review = (await json(request)) as Review;
      seen = { ...review, authorization: request.headers.authorization };
      response.end(answer(review));
    });
    expect(result).toEqual({ outcome: 'ok', httpStatus: 200 });
    expect(seen).toMatchObject({
      apiVersion: 'admission.k8s.io/v1',
      authorization: undefined,
      request: {
        dryRun: true,
        options: { dryRun: ['All'] },
        userInfo: { username: 'hookline:probe' },
        object: { kind: 'Pod', metadata: { namespace: 'default' }, spec: { containers: [{ name: 'probe' }] } },
        oldObject: null,
      },
    });
  });

  test.each([
    [307, '/moved', 'ok'],
    [302, '/moved', 'invalid-response'],
    [307, '/validate', 'invalid-response'],
    [307, 'https://elsewhere.invalid/moved', 'blind'],
  ])('a %i to %s is %s', async (status, location, outcome) => {
    const result = await send((request, response) =>
      request.url === '/moved' ? allow(request, response) : response.writeHead(status, { location }).end(),
    );
    expect(result.outcome).toBe(outcome);
  });

  test.each([
    ['0', 'ok'],
    ['60', 'invalid-response'],
  ])('429 with Retry-After %s is %s', async (seconds, outcome) => {
    let calls = 0;
    const result = await send((request, response) =>
      calls++ ? allow(request, response) : response.writeHead(429, { 'retry-after': seconds }).end(),
    );
    expect(result.outcome).toBe(outcome);
  });

  test('a reply that is too long, never ends or breaks off', async () => {
    expect((await send((_, response) => response.write(Buffer.alloc(5 << 20)))).detail).toMatch(/longer than 4 MiB/);
    expect((await send((_, response) => response.write('{'), { timeoutMs: 500 })).outcome).toBe('timeout');
    expect((await send((request, response) => response.write('{', () => request.socket.destroy()))).outcome).toBe(
      'reset',
    );
  });
});
