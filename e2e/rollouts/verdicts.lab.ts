import { afterAll, expect, vi } from 'vitest';
import { test } from '@/e2e/lab/vitest';
import { CASES, runCase } from './cases';

// More at once would starve the API server on two cores.
vi.setConfig({ maxConcurrency: 2 });

const soundVerdicts: string[] = [];

for (const each of CASES.toReversed()) {
  test.concurrent(each.name, { timeout: 420_000 }, async ({ sandbox, expect }) => {
    const { result, client } = await runCase(each, sandbox, 80, 20);
    const story = `${result.told}\nThe client: ${JSON.stringify(client.stretches)} ${client.failures[0]?.error}`;
    expect(result.finished, story).toBe(true);
    expect(result.code, story).toBe({ clean: 0, disturbed: 1, unknown: 2 }[result.verdict]);
    if (client.downMs >= 200) expect(result.verdict, story).not.toBe('clean');

    if (!each.causes) {
      // A starved pod can miss its readiness probe, and then calls really fail.
      if (client.failures.length === 0) expect(result.verdict, story).not.toBe('disturbed');
      soundVerdicts.push(result.verdict);
      return;
    }
    expect(client.downMs + client.degradedMs, story).toBeGreaterThanOrEqual(200);
    expect(result.verdict, story).toBe('disturbed');
    expect(each.causes, story).toContain(result.findings[0]?.code);
    if (!each.sampled) return;
    // Each edge is blurred by as long as a call takes, for both of them. e2e/bench/rollouts.ts holds the 200 ms alone.
    const slowestMs = Math.max(...client.calls.map(({ start, end }) => end - start));
    expect(Math.abs(result.downMs - client.downMs), story).toBeLessThanOrEqual(200 + 4 * slowestMs);
  });
}

// On a busy machine Hookline may rightly say `unknown`, but that must not be how it passes.
afterAll(() => {
  expect(soundVerdicts.filter((verdict) => verdict === 'clean').length).toBeGreaterThanOrEqual(
    soundVerdicts.length / 2,
  );
});
