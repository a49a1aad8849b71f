import type { Page } from '@playwright/test';
import { lane, span, T0, timeline } from '@/components/timeline/testing/timelines';
import { expect, test } from '@/e2e/lab/playwright';
import { chart } from '@/e2e/timeline/scenes';
import { iso } from '@/lib/text';
import type { Meta } from '@/lib/wire/common';

const FRAMES = 200;
const LENGTH_MS = 60_000;

/** The lab's one node cannot hold hundreds of pods, so the page is given a made-up rollout of them. */
function rolloutOf(pods: number): unknown {
  const each = (LENGTH_MS - 15_000) / pods;
  const times = Array.from({ length: pods }, (_, index) => Math.round(index * each));
  const step = (index: number): [number, number] => [times[index] ?? 0, times[index + 1] ?? LENGTH_MS];
  return timeline({
    lanes: times.map((born, index) =>
      lane(`webhook-6f7c9d5b8-${index}`, { born, late: 4000, group: `webhook rev ${index < pods / 2 ? 1 : 2}` }),
    ),
    availability: times.map((_, index) => span(...step(index), { status: index % 3 ? 'serving' : 'degraded' })),
    counts: times.map((_, index) => span(...step(index), { ready: index + 3, serving: index + (index % 3) })),
    markers: times
      .filter((_, index) => index % 10 === 0)
      .map((at) => ({ at: iso(T0 + at), kind: 'event', text: 'Readiness probe failed' })),
  });
}

/** Sends the chart one sideways wheel step a frame, and times the frames. */
function pan(page: Page): Promise<{ gaps: number[]; moved: number }> {
  return chart(page)
    .locator('.sticky')
    .evaluate(async (surface, frames) => {
      const picture = (): string | null | undefined =>
        surface.querySelector('[data-row=availability] path')?.getAttribute('d');
      const gaps: number[] = [];
      let moved = 0;
      let last = await new Promise(requestAnimationFrame);
      for (let frame = 0; frame < frames; frame++) {
        const before = picture();
        surface.dispatchEvent(new WheelEvent('wheel', { deltaX: frame % 100 < 50 ? 6 : -6, cancelable: true }));
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
        if (picture() !== before) moved++;
      }
      return { gaps, moved };
    }, FRAMES);
}

for (const pods of [20, 200, 2000]) {
  test(`panning with ${pods} pods`, async ({ page, sandbox, hookline }) => {
    const target = await sandbox.target('validating', await sandbox.local());
    await expect.poll(() => hookline.json('/api/v1/targets')).toMatchObject({ targets: [{ status: 'serving' }] });
    const { meta } = await hookline.json<{ meta: Meta }>('/api/v1/meta');
    const json = { meta, timeline: rolloutOf(pods) };
    await page.route('**/api/v1/timeline?*', (route) => route.fulfill({ json }));
    // With `at`, no stream replaces the made-up reply.
    await page.goto(
      `${hookline.url}/backend?target=${target.id}&at=${iso(Date.now())}&from=${iso(T0)}&to=${iso(T0 + 50_000)}`,
    );
    await chart(page).scrollIntoViewIfNeeded();
    await expect(
      chart(page)
        .getByText(`${pods / 2} pods`)
        .first(),
    ).toBeVisible();

    await pan(page);
    // Time on the processor, unlike the frame rate, means something on a busy machine too.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const { gaps, moved } = await pan(page);
    const { metrics } = await devtools.send('Performance.getMetrics');
    const each = (metric: string): string =>
      (((metrics.find(({ name }) => name === metric)?.value ?? Number.NaN) * 1000) / moved).toFixed(1);
    const seconds = gaps.reduce((sum, gap) => sum + gap) / 1000;
    const slow = gaps.toSorted((a, b) => a - b)[Math.floor(FRAMES * 0.95)] ?? 0;
    console.log(
      `${pods} pods: ${(FRAMES / seconds).toFixed(1)} frames a second, ${(moved / seconds).toFixed(1)} of them redrawn; 95th percentile ${slow.toFixed(1)} ms`,
      `\n  the page's thread worked ${each('TaskDuration')} ms a redraw: ${each('ScriptDuration')} in script, ${each('RecalcStyleDuration')} in style, ${each('LayoutDuration')} in layout`,
    );
    await page.screenshot({ path: test.info().outputPath('chart.png') });
  });
}
