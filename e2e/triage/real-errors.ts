// What `explain` makes of the errors that the differential test's broken set-ups produce.
import { expect } from 'vitest';
import type { Case, Truth } from '@/e2e/differential/cases';
import { runHookline } from '@/e2e/lab';
import type { Match } from '@/lib/wire/triage';

/** By where the text came from: webhooks' errors, aggregated APIs' errors, and a client's discovery. */
export type Explanations = Record<'webhooks' | 'apis' | 'discovery', Match[]>;

async function explain(input: string): Promise<Match[]> {
  const { stdout, stderr } = await runHookline(['explain', '--json', '--stall', '10s', '-'], { input });
  return JSON.parse(stdout || expect.fail(stderr)).matches;
}

/** With no review, so that for a fault in the handler the text is all that there is to go by. */
export async function explainAll(cases: Case[], truths: Truth[], discoveryError: string): Promise<Explanations> {
  const errorsOf = (apis: boolean): string =>
    cases
      .flatMap(({ setup, target }, index) =>
        setup.real !== 'serving' && (target.kind === 'apiservice') === apis ? (truths[index]?.errors ?? []) : [],
      )
      .join('\n');
  return {
    webhooks: await explain(errorsOf(false)),
    apis: await explain(errorsOf(true)),
    discovery: await explain(discoveryError),
  };
}

export function expectExplained(explanations: Explanations, { setup, target }: Case, errors: string[]): void {
  const isApi = target.kind === 'apiservice';
  const of = (matches: Match[]): Match[] => matches.filter((match) => match.target === target.id);
  const own = of(isApi ? explanations.apis : explanations.webhooks);
  // One that fails open gives its clients no error.
  if (errors.length === 0) {
    expect(own).toEqual([]);
    return;
  }

  // The row with no code is one that probes cannot see. Go reports its refusal, or only the closed connection.
  const right = [setup.code ?? ['credentials-refused', 'invalid-response']].flat();
  expect(own, errors[0]).not.toEqual([]);
  // An aggregated API's own errors name nothing. Discovery's name it, unless it got through to a good replica.
  const named = isApi ? of(explanations.discovery) : own;
  if (setup.real === 'down') expect(named).not.toEqual([]);
  for (const { kind } of named) expect(kind).toBe('failure');
  for (const { findings, quote, ongoing } of [...own, ...named]) {
    expect({ code: findings[0]?.code, ongoing }, quote).toEqual({ code: expect.toBeOneOf(right), ongoing: true });
  }
}
