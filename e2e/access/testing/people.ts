import { eventually, get, kubectl, type Manifest, remove, request, type Sandbox } from '@/e2e/lab';

const RBAC = 'rbac.authorization.k8s.io';
const RIGHT = { verb: 'get', group: 'hookline.dev', resource: 'dashboards' };

export interface Person {
  name: string;
  token: string;
  account: Manifest;
  withdraw(): Promise<void>;
}

/** A service account and its token. A viewer has the one right that Hookline asks for. */
export async function person(sandbox: Sandbox, account: string, { viewer = true } = {}): Promise<Person> {
  const { namespace } = sandbox;
  const name = `system:serviceaccount:${namespace}:${account}`;
  await sandbox.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: account, namespace } });
  const metadata = { name: `${namespace}-${account}` };
  const binding = {
    apiVersion: `${RBAC}/v1`,
    kind: 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
  };
  if (viewer) {
    const rules = [{ apiGroups: [RIGHT.group], resources: [RIGHT.resource], verbs: [RIGHT.verb] }];
    await sandbox.apply({ apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata, rules });
    await sandbox.apply(binding);
    const body = { spec: { user: name, resourceAttributes: RIGHT } };
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    await eventually(async () => JSON.parse((await request('POST', path, { body })).body).status.allowed);
  }
  return {
    name,
    token: (await kubectl('-n', namespace, 'create', 'token', account)).trim(),
    account: await get(`/api/v1/namespaces/${namespace}/serviceaccounts/${account}`),
    withdraw: () => remove(binding),
  };
}
