// `npm run demo:capture`: plays the stories in the lab, one after another, and saves what Hookline exports.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox, serveHookline, sleep, statePath } from '@/e2e/lab';
import { perform } from '@/e2e/stories/play';
import { MARGIN_MS } from '@/lib/recording/incident';
import { sourceOf } from '@/lib/recording/recording';
import { render } from '@/lib/views';
import type { Rollout } from '@/lib/wire/rollout';
import { decode, encode } from '@/server/recording/file';
import { expectedOf, outcomeOf, PROGRAMME } from './programme';

const DEMO = 'public/demo.jsonl.gz';
const DRAFT = 'test-results/demo.jsonl.gz';
const MOST_BYTES = 100 * 1024;

test('the demo', async () => {
  // Before Hookline looks, so that the recording holds the stories and not their preparation.
  const stages = [];
  for (const { scenario, namespace, name } of PROGRAMME)
    stages.push(await scenario.setUp(await Sandbox.open(namespace), name));
  const reviewed = PROGRAMME.filter(({ scenario }) => scenario.args?.includes('--review'));
  const hookline = await serveHookline(
    reviewed.flatMap(({ namespace, name }) => ['--review-target', `${namespace}-${name}`]),
  );
  onTestFinished(async () => void (await hookline.stop()));
  await sleep(5000);

  const rollouts: Rollout[] = [];
  for (const [index, act] of PROGRAMME.entries()) {
    const { rollout } = await perform(act.scenario, stages[index], hookline);
    rollouts.push(rollout);
    console.log(`${act.title}\n  ${rollout.sentence}`);
    await sleep(MARGIN_MS);
  }

  const from = new Date(Date.parse(rollouts[0].start) - MARGIN_MS).toISOString();
  const response = await fetch(`${hookline.url}/api/v1/recording?from=${from}`);
  const exported = decode(Buffer.from(await response.arrayBuffer()));
  const chapters = PROGRAMME.map(({ title, about }, index) => ({
    ...exported.chapters.find(({ rollout }) => rollout === rollouts[index].id),
    title,
    about,
  }));
  const bytes = await encode({
    ...exported,
    title: 'Five failures and their fixes, recorded on a real cluster',
    chapters,
  });
  mkdirSync('test-results', { recursive: true });
  writeFileSync(DRAFT, bytes);

  const source = sourceOf(decode(bytes));
  const replayed = chapters.map(({ rollout: id, to }) => render(source, 'rollout', { id, at: Date.parse(to) }).rollout);
  const advice = `${DEMO} is unchanged, and ${DRAFT} holds this run. A busy machine can spoil one.`;
  expect(replayed.map(outcomeOf), advice).toEqual(PROGRAMME.map(expectedOf));
  expect(replayed.map(({ id, sentence }) => [id, sentence])).toEqual(
    rollouts.map(({ id, sentence }) => [id, sentence]),
  );
  const text = gunzipSync(bytes).toString();
  for (const path of [process.cwd(), statePath(), `${homedir()}/`, `${tmpdir()}/`])
    expect(text.includes(path), path).toBe(false);
  expect(bytes.length).toBeLessThan(MOST_BYTES);
  writeFileSync(DEMO, bytes);
});
