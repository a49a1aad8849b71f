import { expect, test } from 'vitest';
import { pod } from '../testing/world';
import { resolveEndpoints } from './endpoints';

const service = { clusterIp: '10.96.0.9', ports: [{ name: 'web', port: 443, targetPort: 'https' }] };
const ports = [
  { name: 'metrics', port: 8080 },
  { name: 'web', port: 9443 },
];
const at = (address, changes = {}) => ({ address, ready: true, draining: false, ...changes });
const draining = { ready: false, draining: true };
const ofPod = { pod: { key: 'a', name: 'a', namespace: 'policy' } };

test.each([
  ['ports join by name', [{ ports, endpoints: [at('10.0.0.1')] }], ['10.0.0.1:9443 in']],
  ['a slice without the name gives nothing', [{ ports: [{ name: '', port: 443 }], endpoints: [at('10.0.0.1')] }], []],
  [
    'each slice has its own port',
    [
      { ports, endpoints: [at('10.0.0.1')] },
      { ports: [{ name: 'web', port: 1 }], endpoints: [at('10.0.0.2')] },
    ],
    ['10.0.0.1:9443 in', '10.0.0.2:1 in'],
  ],
  [
    'a draining one is out while another is ready',
    [{ ports, endpoints: [at('10.0.0.1', draining), at('10.0.0.2')] }],
    ['10.0.0.1:9443 out', '10.0.0.2:9443 in'],
  ],
  [
    'and in when none is',
    [{ ports, endpoints: [at('10.0.0.1', draining), at('10.0.0.2', { ready: false })] }],
    ['10.0.0.1:9443 in', '10.0.0.2:9443 out'],
  ],
  [
    'a dual-stack pod counts once, by the primary family',
    [
      { ports, endpoints: [at('fd00::1', ofPod)] },
      { ports, endpoints: [at('10.0.0.1', ofPod)] },
    ],
    ['10.0.0.1:9443 in'],
  ],
  ['the other family alone gets no calls', [{ ports, endpoints: [at('fd00::1')] }], ['fd00::1:9443 out']],
  ['routed to endpoints, it does', [{ ports, endpoints: [at('fd00::1')] }], ['fd00::1:9443 in'], 'endpoints'],
  [
    'and a draining one never does',
    [{ ports, endpoints: [at('10.0.0.1', draining)] }],
    ['10.0.0.1:9443 out'],
    'endpoints',
  ],
  [
    'untold, a draining one is in doubt',
    [{ ports, endpoints: [at('10.0.0.1', draining)] }],
    ['10.0.0.1:9443 terminating'],
    'unknown',
  ],
  [
    'and so is the other family alone',
    [{ ports, endpoints: [at('fd00::1')] }],
    ['fd00::1:9443 other-family'],
    'unknown',
  ],
  [
    'but no ready one',
    [{ ports, endpoints: [at('10.0.0.1'), at('fd00::1')] }],
    ['10.0.0.1:9443 in', 'fd00::1:9443 out'],
    'unknown',
  ],
])('%s', (_name, slices, expected, routing = 'service') => {
  const endpoints = resolveEndpoints({ namespace: 'policy', port: 443 }, service, slices, new Map(), routing);
  expect(
    [...endpoints.values()].map(
      ({ host, port, inRotation, contingent }) => `${host}:${port} ${contingent ?? (inRotation ? 'in' : 'out')}`,
    ),
  ).toEqual(expected);
});

test('a pod that no slice lists is there to be probed, on its named port', () => {
  const endpoints = resolveEndpoints(
    { namespace: 'policy', port: 443 },
    service,
    [],
    new Map([['a', pod('a')]]),
    'service',
  );
  expect(endpoints.get('a')).toMatchObject({ host: '10.0.0.1', port: 9443, inRotation: false });
});
