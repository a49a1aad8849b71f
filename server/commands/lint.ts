import { Severity } from '@/lib/model/finding';
import { count } from '@/lib/text';
import { type LintFinding, lintFindings } from '@/server/manifests/findings';
import { Inventory } from '@/server/manifests/inventory';
import { readManifests } from '@/server/manifests/read';
import { plain } from '@/server/printable';
import { UserError } from '@/server/user-error';
import { EXIT, findingLines, printJson } from './output';

export async function lint(paths: string[], { json }: { json?: boolean }): Promise<number> {
  const inventory = new Inventory();
  for await (const manifest of readManifests(paths)) inventory.add(manifest);
  // A render that failed upstream of a pipe must not pass.
  if (inventory.objects === 0) throw new UserError('The input holds no Kubernetes object.');
  const findings = lintFindings(inventory, Date.now());
  if (json) printJson({ objects: inventory.objects, targets: inventory.targets.length, findings });
  else console.log([...findings.flatMap(describe), totals(inventory, findings)].join('\n'));
  return findings.some(({ severity }) => severity === 'critical') ? EXIT.failing : EXIT.ok;
}

function describe(finding: LintFinding): string[] {
  const [first, ...details] = findingLines(finding);
  return [`${plain(finding.file)}:${finding.line}: ${first}`, ...details, ''];
}

function totals({ objects, targets }: Inventory, findings: LintFinding[]): string {
  const read = `${count(targets.length, 'target')} in ${count(objects, 'object')}`;
  if (findings.length === 0) return `${read}: nothing found.`;
  const tally = Severity.options.map(
    (each) => `${findings.filter(({ severity }) => severity === each).length} ${each}`,
  );
  return `${read}: ${tally.join(', ')}.`;
}
