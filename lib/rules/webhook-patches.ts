import { NAME_LABEL } from '../match/selectors';
import type { Fix } from '../model/finding';
import { CONFIGURATION_RESOURCE, type Target } from '../model/target';
import { asYaml, kubectl, type Setup } from './rule';

/** A strategic merge finds the webhook by its name, and replaces the lists inside it whole. */
export function webhookFix(backend: Pick<Setup, 'cluster'>, target: Target, text: string, change: object): Fix {
  const patch = { webhooks: [{ name: target.name, ...change }] };
  const { deployer } = target.provenance;
  return {
    text: deployer ? `${text} Make the same change in ${deployer}, or it will be undone.` : text,
    command: kubectl(
      backend,
      'patch',
      CONFIGURATION_RESOURCE[target.kind],
      target.configuration,
      '--patch',
      JSON.stringify(patch),
    ),
    patch: asYaml(patch),
  };
}

/** The change that keeps a webhook out of these namespaces. */
export function withoutNamespaces({ admission }: Target, values: string[]): object {
  const kept = admission?.namespaceSelector.matchExpressions ?? [];
  return { namespaceSelector: { matchExpressions: [...kept, { key: NAME_LABEL, operator: 'NotIn', values }] } };
}
