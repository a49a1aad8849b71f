import { managerOf } from '../../changes/manager';
import { CONFIGURATION_RESOURCE } from '../../model/target';
import { duration, list, MINUTE } from '../../text';
import { kubectl, type TargetRule } from '../rule';

const WINDOW_MS = 10 * MINUTE;
/** An injection and a rotation with overlap make three. */
const REWRITES = 4;

export const bundleContested: TargetRule = (backend, { target }) => {
  const { history, now } = backend;
  const changes = history.facts.tables.target.get(target.id)?.changes(now - WINDOW_MS, now) ?? [];
  const rewrites = changes.filter(({ before, after }) => before.bundle.id !== after.bundle.id);
  if (target.dormant || rewrites.length < REWRITES) return [];
  const managers = rewrites.flatMap((change) => managerOf(change, 'caBundle') ?? []).sort();
  const { deployer } = target.provenance;
  return [
    {
      code: 'bundle-contested',
      severity: 'warning',
      step: 'configuration',
      summary: `The CA bundle of ${target.configuration} keeps being rewritten${managers.length > 0 ? `, by ${list(managers)}` : ''}.`,
      observed: `It changed ${rewrites.length} times in ${duration(WINDOW_MS)}.`,
      consequence: 'Calls fail whenever the bundle in place does not trust the served certificate.',
      fix: {
        text: `Leave the field to one writer.${deployer ? ` If an injector fills it, take caBundle out of what ${deployer} applies.` : ''} If each replica makes its own CA, give them one to share.`,
        command: kubectl(
          backend,
          'get',
          CONFIGURATION_RESOURCE[target.kind],
          target.configuration,
          '-o',
          'yaml',
          '--show-managed-fields',
        ),
      },
    },
  ];
};
