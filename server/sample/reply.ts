import type { Probe } from '@/lib/model/probe';
import type { Target } from '@/lib/model/target';

/** What a dry-run write showed. With no `target`, an `ok` is about every target that it goes through. */
export type Reading = { probe: Probe; target?: string } | { otherReason: string };

/** The steady part of the API server's message. The rest holds addresses and ports that differ with each try. */
const CAUSES =
  /connection refused|connection reset|no route to host|no endpoints available|i\/o timeout|deadline exceeded|x509: [a-z ]+[a-z]|EOF|not found|could not find the requested resource/;

/** The wording is that of apiserver's util/webhook/error.go and plugin/webhook/errors, and of the CRD converter. */
export function readRefusal(
  { status, reason, message }: { status: number; reason: string; message: string },
  targets: Target[],
): Reading {
  // Storage comes after admission (registry/generic/registry/store.go).
  if (status === 409 && reason === 'AlreadyExists') return { probe: { outcome: 'ok' } };
  for (const { id, name, conversion } of targets) {
    if (message.startsWith(`admission webhook "${name}" denied the request`)) {
      const probe: Probe =
        status === 503 ? { outcome: 'not-ready', detail: 'denied with code 503' } : { outcome: 'ok' };
      return { probe, target: id };
    }
    const failed = conversion
      ? message.includes(`conversion webhook for ${conversion.group}/`) && message.includes(`Kind=${conversion.kind} `)
      : message.includes(`failed calling webhook "${name}"`);
    if (!failed) continue;
    const cause = CAUSES.exec(message)?.[0];
    return { probe: { outcome: 'not-ready', detail: `the call failed${cause ? `: ${cause}` : ''}` }, target: id };
  }
  return { otherReason: message };
}
