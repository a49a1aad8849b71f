import { expect, test, vi } from 'vitest';
import { describeDialFailure, guardLookup } from './dial';

test.each([
  ['ECONNREFUSED', 'refused'],
  ['EHOSTUNREACH', 'unreachable'],
  ['ETIMEDOUT', 'unreachable'],
  ['ENOTFOUND', 'unresolved'],
  ['EAI_AGAIN', 'blind'],
  ['EMFILE', 'blind'],
  ['EADDRNOTAVAIL', 'blind'],
])('%s is %s', (code, outcome) => {
  expect(describeDialFailure(Object.assign(new Error(), { code })).outcome).toBe(outcome);
});

test.each([
  ['10.0.0.1', undefined],
  ['127.0.0.1', 'blind'],
  [[{ address: '10.0.0.1', family: 4 }], undefined],
  [
    [
      { address: '10.0.0.1', family: 4 },
      { address: 'fe80::1', family: 6 },
    ],
    'blind',
  ],
])('a name that resolves to %j: %s', (found, outcome) => {
  const done = vi.fn();
  guardLookup((_host, _options, answer) => answer(null, found))('webhook.example', {}, done);
  expect(done).toHaveBeenCalledOnce();
  expect(done.mock.calls[0][0]?.result.outcome).toBe(outcome);
});
