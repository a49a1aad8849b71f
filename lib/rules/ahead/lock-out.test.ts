import { expect, test } from 'vitest';
import { clusterWith, rule, webhook } from '../../match/testing/world';
import { backendId } from '../../model/target';
import { workload } from '../../testing/world';
import { dependencyCycle, selfDeadlock } from './deadlock';
import { interceptsSystem } from './intercepts-system';
import { namespaceStuck } from './namespace-stuck';
import { timeoutBudget } from './timeout-budget';

/** The severity that a rule gives each target. Each backend's pods have its name as their label `app`. */
function judge(
  check,
  allTargets,
  cluster = clusterWith({ 'kube-system': {}, 'kube-node-lease': {}, shop: { team: 'a' } }),
) {
  const workloads = new Map(
    allTargets.map(({ address }) => [backendId(address), [workload({ labels: { app: address.name } })]]),
  );
  const setup = { cluster, allTargets, state: { endpoint: new Map() }, workloadsOf: (id) => workloads.get(id) };
  return allTargets.map((target) => check({ ...setup, address: target.address }, target)[0]?.severity ?? '-').join(' ');
}

const except = (key, ...values) => ({ matchExpressions: [{ key, operator: 'NotIn', values }] });
const outside = (...names) => ({ namespaceSelector: except('kubernetes.io/metadata.name', ...names) });
const guards = (name, app, more) => webhook({ objectSelector: { matchLabels: { app } }, ...more }, { name });
const condition = (expression) => ({ matchConditions: [{ name: 'c', expression }] });
const IGNORE = { failurePolicy: 'Ignore' };

test.each([
  [{}, 'warning'],
  [IGNORE, '-'],
  [outside('shop'), '-'],
  [{ objectSelector: except('app', 'hook') }, '-'],
  [{ rules: [rule('UPDATE', 'pods')] }, '-'],
  [condition('request.namespace != "shop"'), '-'],
  [condition('!has(object.spec.hostNetwork)'), 'advice'],
])('self-deadlock with %j', (admission, expected) => expect(judge(selfDeadlock, [webhook(admission)])).toBe(expected));

test.each([
  ['two', [guards('a', 'b'), guards('b', 'a')], 'warning warning'],
  [
    'three, and one outside',
    [guards('a', 'b'), guards('b', 'c'), guards('c', 'a'), guards('d', 'a')],
    'warning warning warning -',
  ],
  ['one way', [guards('a', 'b'), guards('b', 'z')], '- -'],
  ['one fails open', [guards('a', 'b'), guards('b', 'a', IGNORE)], '- -'],
  ['itself alone', [guards('a', 'a')], '-'],
  ['a doubt', [guards('a', 'b'), guards('b', 'a', condition('object.spec.x'))], 'advice advice'],
])('dependency-cycle: %s', (_, targets, expected) => expect(judge(dependencyCycle, targets)).toBe(expected));

const leases = { rules: [rule('UPDATE', 'leases')] };

test.each([
  [{}, 10, 'warning'],
  [outside('kube-system'), 10, '-'],
  [{ objectSelector: { matchLabels: { inject: 'yes' } } }, 10, '-'],
  [IGNORE, 3, '-'],
  [IGNORE, 30, 'advice'],
  [{ ...leases, ...IGNORE }, 3, 'advice'],
  [{ ...leases, ...IGNORE }, 10, 'warning'],
  [{ ...leases, ...outside('kube-system') }, 3, 'warning'],
  [{ ...leases, ...outside('kube-system'), ...condition('!("system:nodes" in request.userInfo.groups)') }, 3, '-'],
  [{ rules: [rule('*', '*')], ...outside('kube-system', 'kube-node-lease') }, 3, 'warning'],
  [{ rules: [rule('*', '*', { scope: 'Namespaced' })], ...outside('kube-system', 'kube-node-lease') }, 3, '-'],
  [{ rules: [rule('*', '*', { apiGroups: ['example.com'] })] }, 30, '-'],
])('intercepts-system with %j and %i s', (admission, timeoutSeconds, expected) => {
  expect(judge(interceptsSystem, [webhook(admission, { timeoutSeconds })])).toBe(expected);
});

const mutating = (name, timeoutSeconds, admission) => webhook(admission, { kind: 'mutating', name, timeoutSeconds });
const validating = (name, timeoutSeconds, admission) => webhook(admission, { name, timeoutSeconds });
const widgets = { rules: [rule('*', 'widgets')] };

test.each([
  ['validating ones do not add up', [validating('a', 30), validating('b', 30), mutating('c', 4)], '- - -'],
  ['only the longest of them counts', [validating('a', 5), validating('b', 30), mutating('c', 5)], '- advice advice'],
  ['failing open is defeated', [mutating('a', 30, IGNORE), validating('b', 10, IGNORE)], 'warning warning'],
  [
    'no namespace has both',
    [mutating('a', 30, outside('shop')), mutating('b', 30, { namespaceSelector: { matchLabels: { team: 'a' } } })],
    '- -',
  ],
  ["a project's own resources", [mutating('a', 30, widgets), validating('b', 30, widgets)], '- -'],
])('timeout-budget: %s', (_, targets, expected) => expect(judge(timeoutBudget, targets)).toBe(expected));

test.each([
  [
    '1 failing: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery',
    '- warning -',
  ],
  ['1 failing: unable to retrieve the complete list of server APIs: custom.metrics.k8s.io/v1beta1: stale', '- - -'],
  ['1 remaining: Internal error occurred: failed calling webhook "hook": refused', 'warning - -'],
  ['1 remaining: admission webhook "hook.other" denied the request', '- - -'],
  ['1 remaining: conversion webhook for example.com/v1, Kind=Widget failed: refused', '- - warning'],
])('namespace-stuck on %s', (stuck, expected) => {
  const targets = [
    webhook(),
    webhook({}, { name: 'api', admission: undefined, api: { group: 'metrics.k8s.io', version: 'v1beta1' } }),
    webhook({}, { name: 'crd', admission: undefined, conversion: { group: 'example.com', kind: 'Widget' } }),
  ];
  const namespace = new Map([['old', { labels: {}, terminating: true, stuck }]]);
  expect(judge(namespaceStuck, targets, clusterWith({}, { namespace }))).toBe(expected);
});
