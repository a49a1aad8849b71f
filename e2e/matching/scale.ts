// A benchmark, not a test: the CPU time of blast radius and the lock-out rules on a very large cluster.
// npx esbuild e2e/matching/scale.ts --bundle --platform=node --loader:.md=text | node - [NAMESPACES] [TARGETS]
import { clusterWith, rule, webhook } from '@/lib/match/testing/world';
import { backendId } from '@/lib/model/target';
import { dependencyCycle, selfDeadlock } from '@/lib/rules/ahead/deadlock';
import { interceptsSystem } from '@/lib/rules/ahead/intercepts-system';
import { timeoutBudget } from '@/lib/rules/ahead/timeout-budget';
import { impactOf } from '@/lib/rules/consequence';
import { workload } from '@/lib/testing/world';

const [namespaceCount = 5000, targetCount = 1000] = process.argv.slice(2).map(Number);
const namespaces = Object.fromEntries(
  Array.from({ length: namespaceCount }, (_, n) => [`n${n}`, { team: `t${n % targetCount}` }]),
);

/** Every one fails closed on pods, with a selector and a backend of its own. One in fifty takes nearly everything. */
const targets = Array.from({ length: targetCount }, (_, n) => {
  const wide = n % 50 === 0;
  const namespaceSelector = { matchExpressions: [{ key: 'team', operator: wide ? 'NotIn' : 'In', values: [`t${n}`] }] };
  const address = { type: 'service', namespace: `n${n}`, name: 'hook', port: 443 };
  return webhook(
    { namespaceSelector, rules: [rule('*', wide ? '*' : 'pods')] },
    { name: `h${n}`, address, kind: n % 3 ? 'validating' : 'mutating' },
  );
});
const workloads = new Map(targets.map(({ address }) => [backendId(address), [workload()]]));
const rules = {
  impactOf: ({ cluster }, target) => impactOf(target, cluster, false),
  selfDeadlock,
  dependencyCycle,
  interceptsSystem,
  timeoutBudget,
};

for (const round of ['cold', 'after a change']) {
  const setup = {
    cluster: clusterWith(namespaces),
    allTargets: [...targets],
    state: { endpoint: new Map() },
    workloadsOf: (id) => workloads.get(id),
  };
  for (const pass of [round, 'unchanged']) {
    const times = Object.entries(rules).map(([name, judge]) => {
      const before = process.cpuUsage();
      for (const target of targets) judge({ ...setup, address: target.address }, target);
      return `${name} ${Math.round(process.cpuUsage(before).user / 1000)} ms`;
    });
    console.log(`${pass}: ${times.join(', ')}`);
  }
}
