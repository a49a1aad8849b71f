import { expect, test } from 'vitest';
import { render } from '@/lib/views';
import { openRecording } from './subject';

test('the bundled demo tells each story broken and then mended, by the rules as they are now', async () => {
  const { source } = await openRecording('public/demo.jsonl.gz', true);
  const told = source.about().recording.chapters.map(({ rollout: id, from, to }) => {
    const [first, last] = [from, to].map((time) => render(source, 'rollout', { id, at: Date.parse(time) }));
    expect(first).toMatchObject({ rollout: { id, end: null }, meta: { freshness: { state: 'live' } } });
    return last.rollout.verdict === 'disturbed' ? last.rollout.findings[0].code : last.rollout.verdict;
  });
  const causes = [
    'handler-not-ready',
    'ready-not-serving',
    'ca-bundle-empty',
    'ready-before-crds',
    'discovery-failing',
  ];
  expect(told).toEqual(causes.flatMap((cause) => [cause, 'clean']));
});
