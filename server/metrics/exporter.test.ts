import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BACKEND, T0, TARGET, World } from '@/lib/testing/world';
import { Exporter } from './exporter';
import { SETTLED_AFTER_MS } from './tally';

/** Scrapes at a moment, and gives the series whose line holds all these words, by line. */
function scraper(world: World) {
  const exporter = new Exporter(world.source());
  return async (ms: number) => {
    world.at(ms);
    const lines = (await (await exporter.respond()).text()).split('\n').filter((line) => line.startsWith('hookline_'));
    const series = new Map(lines.map((line) => [line.slice(0, line.lastIndexOf(' ')), Number(line.split(' ').at(-1))]));
    const value = (...words: string[]) => [...series].find(([name]) => words.every((word) => name.includes(word)))?.[1];
    return { series, value };
  };
}

test('a lone blip is counted once, when it has settled, and is never an outage', async () => {
  const world = World.healthy();
  const scrape = scraper(world);
  world.at(1000).refuses('a');
  const during = await scrape(2000);
  expect(during.value('target_status', 'degraded')).toBe(1);
  expect([during.value('endpoints_ready'), during.value('endpoints_serving')]).toEqual([2, 1]);
  expect(during.value('target_outage')).toBe(0);
  world.at(3000).serves('a');
  expect((await scrape(10_000)).value('disruptions_total', 'blip')).toBe(0);
  for (const ms of [3000 + SETTLED_AFTER_MS, 100_000]) {
    const { value } = await scrape(ms);
    expect([value('_total', 'blip'), value('_total', '"outage"'), value('disrupted_seconds')]).toEqual([1, 0, 2]);
  }
});

test('while stale nothing is green, and an outage that was seen stays', async () => {
  const healthy = World.healthy().at(20_000).observer('stale');
  const { value } = await scraper(healthy)(30_000);
  expect([value('hookline_live'), value('last_live')]).toEqual([0, T0 / 1000 + 20]);
  expect([value('target_status', 'serving'), value('target_status', 'unknown')]).toEqual([0, 1]);
  expect(value('hookline_status', 'unknown')).toBe(1);
  expect([value('target_outage'), value('endpoints_serving')]).toEqual([undefined, undefined]);

  const broken = World.healthy().at(1000).refuses('a').refuses('b').at(20_000).observer('stale');
  expect((await scraper(broken)(30_000)).value('target_outage', TARGET, BACKEND, 'Fail')).toBe(1);
});

test('the series of a target that has gone go too', async () => {
  const world = World.healthy();
  const scrape = scraper(world);
  expect((await scrape(1000)).value('_total', TARGET)).toBe(0);
  world.at(2000).put('target', TARGET, null);
  expect((await scrape(3000)).value(BACKEND)).toBeUndefined();
});

test('with observations up to 30 s late, counters never fall and end at what the history says', async () => {
  const change = fc.record({ gap: fc.integer({ min: 1, max: 15_000 }), late: fc.nat(30_000), fails: fc.boolean() });
  const property = fc.asyncProperty(fc.array(change, { maxLength: 8 }), async (changes) => {
    const world = World.healthy();
    const scrape = scraper(world);
    let at = 0;
    const arrivals = [...changes, { gap: 1, late: 0, fails: false }]
      .map(({ gap, late, fails }) => {
        at += gap;
        return { at, arrives: at + late, fails };
      })
      .sort((a, b) => a.arrives - b.arrives);
    let last = await scrape(0);
    for (const each of [...arrivals, { at: 300_000, arrives: 300_000, fails: false }]) {
      world.at(each.at)[each.fails ? 'refuses' : 'serves']('a');
      const next = await scrape(each.arrives);
      for (const [name, value] of last.series)
        if (name.includes('_total')) expect(next.series.get(name)).toBeGreaterThanOrEqual(value);
      last = next;
    }
    const { disruptions } = world.view('disruptions');
    expect(last.value('_total', 'blip') + last.value('_total', '"outage"')).toBe(disruptions.length);
    expect(last.value('disrupted_seconds')).toBeCloseTo(
      disruptions.reduce((ms, each) => ms + each.durationMs, 0) / 1000,
    );
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});
