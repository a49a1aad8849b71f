import type { Page } from '@playwright/test';
import type { Sandbox, Served } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/playwright';
import type { Disruption } from '@/lib/wire/rollout';
import { type Played, play } from './play';
import { SCENARIOS, type Scenario, type ScenarioName } from './scenarios';

test.setTimeout(420_000);

const HEADLINES = { clean: /^Clean/, disturbed: /^Disturbed/, 'held-up': /^Held up/ };

/** Plays scenarios side by side. The result opens one's page, and checks its verdict and cause. */
async function stage(names: ScenarioName[], page: Page, sandbox: Sandbox, hookline: Served) {
  const played = new Map(
    await Promise.all(names.map(async (name) => [name, await play(name, sandbox, hookline)] as const)),
  );
  return async (name: ScenarioName): Promise<Played> => {
    const { verdict, code }: Scenario = SCENARIOS[name];
    const { rollout, ...rest } = played.get(name) as Played;
    if (!verdict || !rollout) return rest;
    await page.goto(`${hookline.url}/rollout?id=${encodeURIComponent(rollout.id)}`);
    await expect(chart(page)).toBeVisible();
    if (code && verdict === 'clean') await page.getByText(/weak spots?, doing no harm/).click();
    await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
    await expect.soft(page.getByRole('heading', { level: 1 }), name).toHaveText(HEADLINES[verdict], { timeout: 5000 });
    const codes = rollout.findings.map((finding) => finding.code);
    if (verdict === 'disturbed') expect.soft(codes[0], name).toBe(code);
    if (verdict === 'clean') expect.soft(rollout.findings.filter(({ severity }) => severity !== 'advice')).toEqual([]);
    if (code) await expect.soft(page.getByText(code, { exact: true }).first()).toBeVisible({ timeout: 5000 });
    return { rollout, ...rest };
  };
}

const chart = (page: Page) => page.locator('[data-row=pods]').first();
const startups = (page: Page) => page.getByRole('table', { name: 'Startup times' }).getByRole('row');

/** Everything on the chart, as rows of text in order of time. */
async function timeline(page: Page): Promise<string[]> {
  await page.getByRole('button', { name: 'Table' }).click();
  const table = page.getByRole('table', { name: 'Timeline as a table' });
  await expect(table).toBeVisible();
  const rows = (await table.getByRole('row').allInnerTexts()).map((row) => row.replace(/\s+/g, ' '));
  return rows;
}

const matching = (rows: string[], pattern: RegExp) => rows.filter((row) => pattern.test(row));

test.describe('with reviews', () => {
  test.use({ hooklineArgs: SCENARIOS.unsynced.args });

  test('1. listening, but not synced', async ({ page, sandbox, hookline }) => {
    const open = await stage(['unsynced', 'unsynced-mended'], page, sandbox, hookline);

    const { backend } = await open('unsynced');
    await expect(page.getByRole('heading', { level: 1 })).toContainText(/nothing served for .* could handle a request/);
    await expect(chart(page)).toContainText('Ready but not serving');
    const rows = await timeline(page);
    for (const { name } of await backend.pods()) {
      expect(matching(rows, new RegExp(`${name} does Ready but not serving.*not synced`, 'i'))).not.toEqual([]);
    }
    expect(matching(rows, / Down/)).not.toEqual([]);

    await open('unsynced-mended');
    await expect(chart(page)).not.toContainText('Ready but not serving');
  });
});

test('2. ready on the wrong port', async ({ page, sandbox, hookline }) => {
  const names = ['wrong-port', 'wrong-port-404', 'wrong-port-versioned', 'wrong-port-mended'] as const;
  const open = await stage([...names], page, sandbox, hookline);

  await open('wrong-port');
  await expect(page.getByRole('heading', { level: 1 })).toContainText(/Ready about .* before they listened/);
  await expect(startups(page).filter({ hasText: /Ready [\d.]+ s before it served/ })).toHaveCount(2);
  await expect(page.getByText(/Readiness checks GET \/metrics/)).toBeVisible();

  await open('wrong-port-404');
  await expect(page.getByText(/has served for .* without being Ready.*statuscode: 404/)).toBeVisible();
  await expect(startups(page).filter({ hasText: 'Served, and not Ready' })).toHaveCount(1);

  await open('wrong-port-versioned');
  await expect(page.getByText(/is tied to a versioned webhook path/)).toBeVisible();

  await open('wrong-port-mended');
});

test('3. ready before the CA bundle', async ({ page, sandbox, hookline }) => {
  const open = await stage(['late-bundle', 'late-bundle-mended'], page, sandbox, hookline);
  const [ready, certificate, bundle] = [/ Ready$/, /New certificate on/, /CA bundle of .* injected by late-bundle/];
  const expectOrder = (rows: string[], ...patterns: RegExp[]) => {
    const places = patterns.map((pattern) => rows.findIndex((row) => pattern.test(row.trim())));
    expect(places, rows.join('\n')).not.toContain(-1);
    expect(places, rows.join('\n')).toEqual(places.toSorted((a, b) => a - b));
  };
  const conditions = [/ (Pod)?Scheduled$/, / Initialized$/, / Containers ?ready$/i];

  await open('late-bundle');
  await expect(
    startups(page).filter({ hasText: /[\d.]+ m?s\s*[\d.]+ s\s*Ready [\d.]+ s before it served/ }),
  ).toHaveCount(1);
  expectOrder(await timeline(page), ...conditions, ready, certificate, bundle);

  await open('late-bundle-mended');
  await expect(startups(page).filter({ hasText: /Served .* before Ready/ })).toHaveCount(1);
  expectOrder(await timeline(page), certificate, bundle, ready);
});

test('4. the startup budget', async ({ page, sandbox, hookline }) => {
  const names = ['late-crds', 'late-crds-drifting', 'late-crds-killed', 'late-crds-mended'] as const;
  const open = await stage([...names], page, sandbox, hookline);

  await open('late-crds');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('before its CRDs existed');
  expect(matching(await timeline(page), /CRD .*widgets.* Established/)).not.toEqual([]);

  await open('late-crds-drifting');
  await expect(startups(page).filter({ hasText: /[\d.]+ s of 60 s to 90 s/ })).toHaveCount(1);
  await expect(page.getByText(/has a timeout longer than its period/)).toBeVisible();

  await open('late-crds-killed');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('killed because its startup budget ran out');
  expect(matching(await timeline(page), /failed startup probe/)).not.toEqual([]);

  await open('late-crds-mended');
  await expect(startups(page).filter({ hasText: /[\d.]+ s of 60 s \(startup probe\)/ })).toHaveCount(1);
  await expect(page.getByText(/has a timeout longer than its period/)).toHaveCount(0);
});

test('5. a blip is not an outage', async ({ page, sandbox, hookline }) => {
  const openBlips = await stage(['blips'], page, sandbox, hookline);
  const open = await stage(['blips-outage', 'blips-evicted', 'blips-mended'], page, sandbox, hookline);
  const { disruptions } = await hookline.json<{ disruptions: Disruption[] }>('/api/v1/disruptions');
  const kindsOf = ({ target, since }: Played) =>
    disruptions.filter((each) => each.target === target.id && Date.parse(each.start) >= since).map(({ kind }) => kind);

  expect(kindsOf(await openBlips('blips'))).toEqual(['blip', 'blip']);
  const rows = await timeline(page);
  expect(matching(rows, /Node .* was cordoned/)).toHaveLength(1);
  expect(matching(rows, /blips scaled from 1 to 2/)).toHaveLength(1);
  await open('blips-evicted');
  expect(kindsOf(await open('blips-mended'))).toEqual([]);
  expect(kindsOf(await open('blips-outage'))).toEqual(['outage']);

  await page.goto(`${hookline.url}/discovery`);
  const listed = page.getByRole('row');
  const error = listed.filter({ hasText: /^Blip(?!: stall).*\d+ ms.*HTTP 503.*was cordoned/ });
  const stall = listed.filter({ hasText: /^Blip: stall.*[\d.]+ s.*no answer within 1000 ms.*(cordoned|scaled)/ });
  await expect(error.first()).toBeVisible();
  await page.screenshot({ path: test.info().outputPath('discovery.png'), fullPage: true });
  await expect(stall.first()).toBeVisible();
  await expect(listed.filter({ hasText: /^Outage.*HTTP 503/ }).first()).toBeVisible();
});
