import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { condense } from './condense';
import { MAX_CLUES, MAX_TEXT_LENGTH, parseErrors } from './parse';

const NOW = Date.UTC(2030, 0, 10, 12);
const NAME = 'validate.policy.example.com';
const hook = { type: 'webhook', name: NAME };
const failed = (cause, name = NAME) =>
  `Internal error occurred: failed calling webhook "${name}": failed to call webhook: Post "https://policy.system.svc:443/validate?timeout=10s": ${cause}`;
const REFUSED = failed('dial tcp 10.96.0.9:443: connect: connection refused');
const DENIED = `admission webhook "${NAME}" denied the request:`;
const metrics = { type: 'api', group: 'metrics.k8s.io', version: 'v1beta1' };
const read = (text) => parseErrors(text, NOW).clues.map(({ subject, fault }) => [subject, fault?.codes[0]]);

const ERRORS = [
  [REFUSED, hook, 'connection-refused'],
  [failed('service "policy" not found'), hook, 'service-missing'],
  [failed('no endpoints available for service "policy"'), hook, 'no-ready-endpoints'],
  [failed('context deadline exceeded'), hook, 'handler-timeout'],
  [failed('dial tcp 10.244.0.5:9443: i/o timeout'), hook, 'control-plane-unreachable'],
  [
    failed('net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)'),
    hook,
    'control-plane-unreachable',
  ],
  [failed('Address is not allowed'), hook, 'control-plane-unreachable'],
  [failed('EOF'), hook, 'invalid-response'],
  [failed('remote error: tls: certificate required'), hook, 'credentials-refused'],
  [failed('tls: failed to verify certificate: x509: certificate signed by unknown authority'), hook, 'cert-untrusted'],
  [failed('x509: certificate has expired or is not yet valid'), hook, 'cert-expired'],
  [
    failed(
      'tls: failed to verify certificate: x509: certificate has expired or is not yet valid: current time 2030-01-10T11:00:00Z is before 2030-01-11T00:00:00Z',
    ),
    hook,
    'cert-not-yet-valid',
  ],
  [failed('something new'), hook, 'calls-failing'],
  [
    `failed calling webhook "${NAME}": failed to call webhook: the server could not find the requested resource`,
    hook,
    'path-not-found',
  ],
  [
    `Internal error occurred: failed calling admission webhook "${NAME}": Post https://policy.system.svc:443/validate?timeout=30s: x509: certificate is valid for localhost, not policy.system.svc`,
    hook,
    'cert-name-mismatch',
  ],
  [
    `W0110 11:00:00.000000 1 dispatcher.go:205] Failed calling webhook, failing open ${NAME}: ${REFUSED.slice(25)}`,
    hook,
    'connection-refused',
  ],
  [
    `Error from server (Forbidden): error when creating "a.yaml": ${DENIED} connection refused by policy, try again later`,
    hook,
    undefined,
  ],
  [`Error from server: ${DENIED} images must be signed`, hook, undefined],
  [`Error from server (ServiceUnavailable): error when creating "a.yaml": ${DENIED} no`, hook, 'handler-not-ready'],
  [`${DENIED} the cache is not synced yet`, hook, 'handler-not-ready'],
  [
    'Error from server: conversion webhook for cert-manager.io/v1alpha2, Kind=Certificate failed: Post "https://w.cm.svc:443/convert?timeout=30s": service "w" not found',
    { type: 'conversion', group: 'cert-manager.io', kind: 'certificate' },
    'service-missing',
  ],
  [
    'conversion webhook for a.io/v1, Kind=Widget failed: cannot convert',
    { type: 'conversion', group: 'a.io', kind: 'widget' },
    'invalid-response',
  ],
  [
    'conversion webhook for &{map[apiVersion:a.io/v1 kind:Widget]} failed: Post https://w.cm.svc:443/convert: EOF',
    { type: 'conversion', group: 'a.io' },
    'invalid-response',
  ],
  [
    'error: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request',
    metrics,
    'discovery-failing',
  ],
  [
    'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery: metrics.k8s.io/v1beta1',
    metrics,
    'discovery-failing',
  ],
  [
    "E0110 11:00:00.123456 77 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1: the server is currently unable to handle the request",
    metrics,
    'discovery-failing',
  ],
  [
    'Error from server (ServiceUnavailable): the server is currently unable to handle the request (get nodes.metrics.k8s.io)',
    { type: 'api', group: 'metrics.k8s.io' },
    'discovery-failing',
  ],
  [
    'Error from server (ServiceUnavailable): the server is currently unable to handle the request',
    { type: 'some-api' },
    'discovery-failing',
  ],
  [
    'Post "https://policy.system.svc:443/validate?timeout=10s": context deadline exceeded',
    { type: 'address' },
    'handler-timeout',
  ],
  [
    'Error from server (Timeout): Timeout: request did not complete within requested timeout - context deadline exceeded',
    { type: 'timeout' },
    'handler-timeout',
  ],
];

const hardWrap = (text, width) => text.replace(new RegExp(`.{${width}}`, 'g'), '$&\n');
const WRAPPINGS = {
  'as it is': (text) => text,
  'by Helm': (text) => `Error: UPGRADE FAILED: cannot patch "web" with kind Deployment: ${text}`,
  'by Argo CD': (text) => `one or more objects failed to apply, reason: ${text} (retried 5 times).`,
  'in JSON': (text) => JSON.stringify({ level: 'error', error: text, stacktrace: 'a\n\tb' }),
  'in JSON twice': (text) => JSON.stringify({ log: JSON.stringify({ error: text }) }),
  'in CSV': (text) => `"${text.replaceAll('"', '""')}"`,
  'in a web page': (text) => text.replaceAll('"', '&quot;'),
  'with curly quotes': (text) => text.replace(/"([^"]*)"/g, '“$1”'),
  'in colour, with CRLF': (text) => `\ufeff\u001b[31m${text}\u001b[0m\r\n`,
  'in a frame': (text) => text.replace(/(.{1,60})(?: |$)/g, '│ $1\n'),
};

describe.each(Object.entries(WRAPPINGS))('an error %s', (_, wrap) => {
  test.each(ERRORS)('%s', (text, subject, code) => {
    expect(read(wrap(text))).toEqual([[subject, code]]);
  });
});

test('a terminal may break a line anywhere', () => {
  for (const [text, subject, code] of ERRORS) {
    for (let width = 40; width <= 130; width++)
      expect(read(hardWrap(text, width)), `${width} ${text}`).toEqual([[subject, code]]);
  }
});

test('an excerpt says what the whole said', () => {
  const essence = (text) => parseErrors(text, NOW).clues.map(({ quote, excerpt, ...rest }) => rest);
  for (const [text] of ERRORS) {
    for (const wrap of Object.values(WRAPPINGS)) {
      const whole = `2030-01-10T11:00:00Z ${wrap(text)}`;
      expect(essence(parseErrors(whole, NOW).clues[0].excerpt), whole).toEqual(essence(whole));
    }
  }
});

test('several errors are kept apart, and repeats are one', () => {
  const text = [REFUSED, failed('EOF', 'b.example.com'), 'dial tcp: connection refused', REFUSED].join('\n');
  expect(read(text)).toEqual([
    [hook, 'connection-refused'],
    [{ type: 'webhook', name: 'b.example.com' }, 'invalid-response'],
  ]);
});

test("a client's own timeout beside a named failure is no second error", () => {
  expect(read(`${REFUSED}\n\nError: context deadline exceeded`)).toEqual([[hook, 'connection-refused']]);
});

test.each(['', 'policy-webhook', 'pods "web" is forbidden: exceeded quota', 'connection refused'])(
  '%j is no error of ours',
  (text) => {
    expect(read(text)).toEqual([]);
  },
);

const ELEVEN = Date.UTC(2030, 0, 10, 11);
test.each([
  [`2030-01-10T11:00:00.250Z\tERROR\t${REFUSED}`, ELEVEN + 250, false],
  [`time="2030-01-10T13:00:00+02:00" msg=${JSON.stringify(REFUSED)}`, ELEVEN, false],
  [`2030/01/10 11:00:00 ${REFUSED}`, ELEVEN, true],
  [`E0110 11:00:00.000000       1 x.go:1] ${REFUSED}`, ELEVEN, true],
  [`E1231 11:00:00.000000       1 x.go:1] ${REFUSED}`, Date.UTC(2029, 11, 31, 11), true],
  [JSON.stringify({ ts: ELEVEN / 1000 + 0.5, error: REFUSED }), ELEVEN + 500, false],
  [
    `{"msg":"ok","time":"2030-01-10T09:00:00Z"}\n${JSON.stringify({ msg: REFUSED, time: '2030-01-10T11:00:00Z' })}`,
    ELEVEN,
    false,
  ],
  [`2030-01-10T10:00:00Z ${REFUSED}\n2030-01-10T11:00:00Z ${REFUSED}\n2030-01-10T11:30:00Z fine`, ELEVEN, false],
  [
    failed(
      'x509: certificate has expired or is not yet valid: current time 2030-01-10T11:00:00Z is after 2029-01-01T00:00:00Z',
    ),
    ELEVEN,
    false,
  ],
])('the time of %s', (text, at, zoneless) => {
  expect(parseErrors(text, NOW).clues.map(({ time }) => time)).toEqual([{ at, zoneless }]);
});

test("a date in a policy's message is not the error's", () => {
  expect(parseErrors(`${DENIED} frozen since 2030-01-01T00:00:00Z`, NOW).clues[0].time).toBeUndefined();
});

test('past its limits it says that there is more', () => {
  const many = Array.from({ length: MAX_CLUES + 1 }, (_, index) => failed('EOF', `w${index}.example.com`)).join('\n');
  expect(parseErrors(many, NOW)).toMatchObject({ more: true, clues: { length: MAX_CLUES } });
  expect(parseErrors(' '.repeat(MAX_TEXT_LENGTH) + REFUSED, NOW)).toEqual({ clues: [], more: true });
});

test('a long log is cut to its errors, to fit an address', () => {
  const noise = '2030-01-10T10:59:00Z reconciled ünïcode\n'.repeat(500);
  const { text, leftOut } = condense(`${noise}2030-01-10T11:00:00Z ${REFUSED}\n${noise}`, NOW);
  expect(leftOut).toBe(0);
  expect(parseErrors(text, NOW).clues).toMatchObject([{ subject: hook, time: { at: ELEVEN } }]);

  const many = condense(
    Array.from({ length: 100 }, (_, index) => failed('EOF', `w${index}.example.com`)).join('\n'),
    NOW,
  );
  expect(parseErrors(many.text, NOW).clues.length + many.leftOut).toBe(100);
  expect(encodeURIComponent(encodeURIComponent(many.text)).length).toBeLessThan(8000);
});

test('no mix of fragments and noise makes it throw or overrun', () => {
  const fragment = fc
    .tuple(fc.constantFrom(...ERRORS.map(([text]) => text)), fc.nat(200), fc.nat(200))
    .map(([text, start, length]) => text.slice(start, start + length));
  const odd = fc.constantFrom('\\', '\\u', '"', '\n', 'İ', '2030-99-99T99:99:99Z', '"ts":9.9e+09', '\ud800');
  fc.assert(
    fc.property(fc.array(fc.oneof(fragment, odd, fc.string({ unit: 'binary' })), { maxLength: 30 }), (parts) => {
      for (const { quote, time } of parseErrors(parts.join(''), NOW).clues) {
        expect(quote.length).toBeLessThanOrEqual(701);
        expect(quote).not.toBe('');
        expect(Number.isInteger(time?.at ?? 0)).toBe(true);
      }
      condense(parts.join(' ').repeat(20), NOW);
    }),
    { seed: 5, numRuns: 300 },
  );
});
