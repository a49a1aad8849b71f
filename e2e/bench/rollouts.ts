// How close Hookline's figures come to an independent client's, one rollout at a time.
import { expect, test } from '@/e2e/lab/playwright';
import { causeBlips } from '../rollouts/blips';
import { CASES, runCase } from '../rollouts/cases';

const ROUNDS = 5;

for (const each of CASES.filter(({ sampled }) => sampled)) {
  test(`downMs with --sample: ${each.name}`, async ({ sandbox }) => {
    const { result, client } = await runCase(each, sandbox, 20);
    console.log(`Hookline ${result.downMs} ms, the client ${client.downMs} ms`);
    expect(Math.abs(result.downMs - client.downMs)).toBeLessThanOrEqual(200);
  });
}

test.describe(() => {
  test.use({ hooklineArgs: ['--interval', '50ms'] });

  test('the lengths of blips', async ({ sandbox, hookline }) => {
    const backend = await sandbox.local();
    const target = await sandbox.target('apiservice', backend);
    await target.serving();
    for (let round = 0; round < ROUNDS; round++) {
      for (const { fault, lengthMs, seen } of await causeBlips(hookline, target, backend)) {
        const lengths = seen.map(({ durationMs }) => durationMs);
        console.log(`${fault.stalled ? 'A stall' : 'HTTP 503'} of ${lengthMs} ms: ${lengths} ms`);
        expect.soft(lengths.map((ms) => Math.abs(ms - lengthMs) <= 100)).toEqual([true]);
      }
    }
  });
});
