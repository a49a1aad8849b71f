import { covers, coversResource } from '../match/rules';
import type { ClusterState } from '../model/facts';
import { formatSelector, selects } from '../model/selector';
import type { Target } from '../model/target';
import { kubectl } from '../rules/rule';
import { iso, SECOND, shell } from '../text';

/** Beyond this the command is too long to read, and asks kubectl for the list. */
const MOST_NAMED = 30;

/** A command that lists the objects which a webhook should have seen being created between two times. */
export function createdCommand(
  cluster: ClusterState,
  target: Target,
  start: number,
  end: number | undefined,
): string | undefined {
  const { admission } = target;
  const rules = admission?.rules.filter(({ operations }) => covers(operations, 'CREATE')) ?? [];
  const taken = [...cluster.api].flatMap(([groupVersion, { resources }]) => {
    const [group = ''] = groupVersion.split('/');
    return resources
      .filter(({ name }) => rules.some((rule) => covers(rule.apiGroups, group) && coversResource(rule, name)))
      .map(({ name }) => (group ? `${name}.${group}` : name));
  });
  const resources = [...new Set(taken)];
  if (!admission || resources.length === 0) return undefined;

  // Creation times have whole seconds. An object is stamped after mutation, and so after a hanging call's wait.
  const second = (time: number): string => `"${iso(time).slice(0, 19)}Z"`;
  const stamp = '.metadata.creationTimestamp';
  const until =
    end === undefined
      ? ''
      : ` (le ${stamp} ${second(end + (target.kind === 'mutating' ? target.timeoutSeconds : 1) * SECOND)})`;
  const template = `{{range .items}}{{if and (ge ${stamp} ${second(start - SECOND)})${until}}}{{${stamp}}} {{.kind}} {{with .metadata.namespace}}{{.}}/{{end}}{{.metadata.name}}{{"\\n"}}{{end}}{{end}}`;
  const [only, another] = [...cluster.namespace].filter(([, { labels }]) =>
    selects(admission.namespaceSelector, labels),
  );
  const labels = formatSelector(admission.objectSelector);
  const what =
    resources.length > MOST_NAMED
      ? `"$(${kubectl({ cluster }, 'api-resources', '--verbs=create,list', '-o', 'name')} | paste -sd, -)"`
      : shell(resources.sort().join(','));
  const where = only && !another ? ['-n', only[0]] : ['--all-namespaces'];
  return `${kubectl({ cluster }, 'get')} ${what} ${shell(...where, ...(labels ? ['-l', labels] : []), '-o', `go-template=${template}`)}`;
}
