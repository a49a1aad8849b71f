import { isDenial, isHang, type Judgement } from '../health/judgement';
import { TrustCode } from '../model/certificate';
import { type AggregatedApi, CONFIGURATION_RESOURCE, type Conversion, type Target } from '../model/target';
import { kubectl, type Observed, type Setup } from '../rules/rule';
import { SECOND, shell } from '../text';
import type { WayOut } from '../wire/triage';
import { admissionBypass, type Cause, type Plan } from './admission';
import { FIELD_MANAGER, type Operation, patchCommand } from './patch';

/** The way round one failing target. `told` is what an error's text adds to our own judgement. */
export function wayOut(backend: Observed, { target, health }: Judgement, told: Cause = {}): WayOut | undefined {
  // Counters give no cause, but they do say whether the failed calls waited out the timeout.
  const { atMost = Infinity, above = 0 } = backend.state.calls.get(target.id)?.slowMs ?? {};
  const waited = health.counted && above > 0 && atMost > target.timeoutSeconds * SECOND;
  const code = told.code ?? (waited && !isHang(health) ? 'handler-timeout' : health.code);
  const cause = { code, denied: told.denied || isDenial(health) };
  const plan =
    (target.admission && admissionBypass(backend, target, target.admission, cause)) ??
    (target.conversion && conversionBypass(backend, target, target.conversion)) ??
    (target.api && health.soft !== 'stall' ? apiBypass(backend, target, target.api, cause) : undefined);
  return plan && { target: target.id, ...plan, revertedBy: reverterOf(target) };
}

function reverterOf({ provenance: { deployer, manager } }: Target): string | undefined {
  if (deployer?.startsWith('Helm')) return `The next upgrade or rollback of ${deployer} may put it back.`;
  if (deployer?.startsWith('Argo'))
    return `${deployer} puts it back at its next sync, and at once if it self-heals. Pause that first.`;
  if (deployer?.startsWith('Flux'))
    return `${deployer} may put it back at its next reconciliation. Suspend that first.`;
  if (deployer) return `It belongs to ${deployer}, whose controller may put it back at once. Scale that down first.`;
  const byHand = !manager || manager.startsWith('kubectl') || manager === FIELD_MANAGER;
  return byHand ? undefined : `${manager} wrote it last. If that is a running controller, it may put it back.`;
}

/** Hookline keeps no bundle's bytes, so an undo needs a copy. It replaces an earlier one only if the change applies. */
function withCopy(setup: Setup, target: Target, output: string, change: string): { file: string; command: string } {
  const file = `hookline-undo-${target.configuration}.json`;
  const read = kubectl(setup, 'get', CONFIGURATION_RESOURCE[target.kind], target.configuration, '-o', output);
  return {
    file: shell(file),
    command: `${read} > ${shell(`${file}.new`)} && ${change} && ${shell('mv', `${file}.new`, file)}`,
  };
}

/** Patches a part of the object, and for the undo puts back the whole part as it was. */
function swap(
  setup: Setup,
  target: Target,
  part: string,
  apply: Operation[],
  applied: Operation,
): Pick<Plan, 'command' | 'undo'> {
  const patch = patchCommand(setup, target);
  const { file, command } = withCopy(
    setup,
    target,
    `jsonpath={${part.replaceAll('/', '.')}}`,
    `${patch} ${shell(JSON.stringify(apply))}`,
  );
  const opening = `[${JSON.stringify(applied)},{"op":"replace","path":"${part}","value":`;
  return { command, undo: `${patch} ${shell(opening)}"$(cat ${file})"'}]'` };
}

function conversionBypass(setup: Setup, target: Target, { plural, group, storageVersion }: Conversion): Plan {
  const path = '/spec/conversion';
  const strategy = (value: string): Operation => ({ op: 'test', path: `${path}/strategy`, value });
  return {
    text: `Clients that ask for the stored version, ${plural}.${storageVersion}.${group}, need no conversion of objects stored in it: try that first. Otherwise turn conversion off. The undo needs the file that this saves.`,
    meanwhile:
      'Objects are relabelled, not converted. Where versions differ, reads lack fields, and a write through another version loses them for good. Stop whatever writes these objects first.',
    ...swap(
      setup,
      target,
      path,
      [strategy('Webhook'), { op: 'replace', path, value: { strategy: 'None' } }],
      strategy('None'),
    ),
  };
}

function apiBypass(setup: Setup, target: Target, { group, version }: AggregatedApi, { code }: Cause): Plan {
  if (TrustCode.safeParse(code).success && target.bundle.state !== 'skipped') {
    const skip = '/spec/insecureSkipTLSVerify';
    const apply: Operation[] = [
      { op: 'test', path: skip, value: null },
      ...(target.bundle.state === 'empty' ? [] : [{ op: 'remove', path: '/spec/caBundle' } as const]),
      { op: 'add', path: skip, value: true },
    ];
    return {
      text: 'Its server answers, and only its certificate is refused. Stop verifying it, which keeps the API. The undo needs the file that this saves.',
      meanwhile: `Whatever can take this Service's traffic can pose as ${group}/${version}, and see the requests made to it.`,
      ...swap(setup, target, '/spec', apply, { op: 'test', path: skip, value: true }),
    };
  }
  const { file, command } = withCopy(
    setup,
    target,
    'json',
    kubectl(setup, 'delete', 'apiservice', target.configuration),
  );
  return {
    text: 'Unregister this one API, so that discovery and the deletion of namespaces work again. No stored object is deleted. The undo needs the file that this saves.',
    meanwhile: `${group}/${version} is not served. A namespace deleted in that time leaves its objects of this API behind.`,
    command,
    undo: `${kubectl(setup, 'create', '-f')} ${file}`,
  };
}
