import { isHang } from '../health/judgement';
import { NAME_LABEL } from '../match/selectors';
import type { Admission, Target } from '../model/target';
import { impactOf } from '../rules/consequence';
import type { Setup } from '../rules/rule';
import { sentence, shell } from '../text';
import type { WayOut } from '../wire/triage';
import { append, patchCommand, type Reversible, replace } from './patch';

export type Plan = Pick<WayOut, 'text' | 'command' | 'undo' | 'meanwhile'>;

export interface Cause {
  code?: string;
  /** It answers with a denial, which no failure policy forgives. */
  denied?: boolean;
}

export const SKIP_CONDITION = { name: 'hookline-bypass', expression: 'false' };
const SHORTEST_TIMEOUT_SECONDS = 1;

/** Undefined if it already holds up no request. */
export function admissionBypass(setup: Setup, target: Target, admission: Admission, cause: Cause): Plan | undefined {
  const root = `/webhooks/${admission.index}`;
  const plan = (text: string, meanwhile: string, ...changes: Reversible[]): Plan => {
    const guard = { op: 'test', path: `${root}/name`, value: target.name };
    const command = (side: keyof Reversible): string =>
      `${patchCommand(setup, target)} ${shell(JSON.stringify([guard, ...changes.flatMap((change) => change[side])]))}`;
    return { text, meanwhile, command: command('apply'), undo: command('undo') };
  };
  const unchecked = impactOf({ ...target, admission: { ...admission, failurePolicy: 'Ignore' } }, setup.cluster, false);
  const unmutated =
    target.kind === 'mutating' ? ' Objects written in that time lack its changes, and keep lacking them.' : '';

  const { address, state } = setup;
  const locksItselfOut = [...state.workload.values()].some(({ failure }) => failure?.includes(`"${target.name}"`));
  if (
    locksItselfOut &&
    address.type === 'service' &&
    cause.code === 'no-ready-endpoints' &&
    admission.failurePolicy === 'Fail'
  ) {
    const exempt = { key: NAME_LABEL, operator: 'NotIn', values: [address.namespace] };
    return plan(
      `It blocks its own pods. Exempt their namespace, ${address.namespace}, so that they can be created. Their controller may be backing off: a rollout restart hurries it.`,
      `Requests in ${address.namespace} skip this webhook. Elsewhere they stay blocked until its pods serve.${unmutated}`,
      append(`${root}/namespaceSelector/matchExpressions`, admission.namespaceSelector.matchExpressions ?? [], exempt),
    );
  }
  if (cause.denied) {
    return plan(
      'Stop calling this one webhook, with a match condition that is never true. It answers with denials, which failurePolicy Ignore does not forgive.',
      sentence(`until the undo, even once it is well again, ${unchecked}`) + unmutated,
      append(`${root}/matchConditions`, admission.matchConditions, SKIP_CONDITION),
    );
  }
  const opens = admission.failurePolicy === 'Fail' ? [replace(`${root}/failurePolicy`, 'Fail', 'Ignore')] : [];
  const whileFailing = `${sentence(`while it fails, ${unchecked}`)} Once it answers, it is enforced again.${unmutated}`;
  if (isHang(cause) && target.timeoutSeconds > SHORTEST_TIMEOUT_SECONDS) {
    return plan(
      `${opens.length > 0 ? 'Let this one webhook fail open, and cut' : 'Cut'} its timeout to 1 s. Failing open alone, each request still waits ${target.timeoutSeconds} s for it.`,
      `${whileFailing} An answer that takes over 1 s is skipped too.`,
      ...opens,
      replace(`${root}/timeoutSeconds`, target.timeoutSeconds, SHORTEST_TIMEOUT_SECONDS),
    );
  }
  return opens.length > 0 ? plan('Let this one webhook fail open.', whileFailing, ...opens) : undefined;
}
