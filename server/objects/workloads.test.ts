import { expect, test } from 'vitest';
import { deploymentOf } from './workloads';

test.each([
  ['admission webhook "env.example.com" denied the request', ': PASSWORD=hunter2\nis not allowed'],
  [`pods "a" is forbidden: ValidatingAdmissionPolicy 'env' with binding 'env' denied request`, ': hunter2'],
  ['Pod "a" is invalid: spec.containers[0].env[0].valueFrom: Invalid value', ': "hunter2"'],
  ['Internal error occurred: failed calling webhook "env.example.com": connection refused', ''],
])('why pods cannot be created is kept up to "%s"', (kept, dropped) => {
  const status = { conditions: [{ type: 'ReplicaFailure', status: 'True', message: kept + dropped }] };
  expect(deploymentOf({ status }).failure).toBe(kept);
});
