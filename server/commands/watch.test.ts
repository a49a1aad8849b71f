import { expect, test, vi } from 'vitest';
import { Progress } from './progress';
import { exitCodeOf } from './watch';
import { parseWorkload } from './watch-workload';

test.each([
  ['deploy/a', 'Deployment'],
  ['Deployment/a', 'Deployment'],
  ['deployments.apps/a', 'Deployment'],
  ['deployment.v1.apps/a', 'Deployment'],
  ['sts/a', 'StatefulSet'],
  ['statefulset.apps/a', 'StatefulSet'],
  ['ds/a', 'DaemonSet'],
])('%s is a %s', (text, kind) => {
  expect(parseWorkload(text)).toMatchObject({ type: { kind }, name: 'a' });
});

test.each(['webhook', 'deploy/', 'pod/a', 'ns/deploy/a', 'deploy/A', 'deploy/a&b'])('%s is refused', (text) => {
  expect(() => parseWorkload(text)).toThrow(/KIND\/NAME|kind must be|cannot be the name/);
});

test.each([
  ['clean', 0, true, false, 0, 0],
  ['unknown', 0, false, false, 1000, 2],
  ['unknown', 0, false, true, 1000, 1],
  ['disturbed', 50, true, false, 0, 1],
  ['disturbed', 50, true, false, 99, 1],
  ['disturbed', 50, true, false, 100, 0],
  ['disturbed', 50, false, false, 100, 1],
  ['disturbed', 50, true, true, 100, 1],
] as const)(
  '%s, %i ms of each, complete %s, failed %s, %i ms allowed: %i',
  (verdict, ms, complete, failed, max, code) => {
    expect(exitCodeOf({ verdict, downMs: ms, degradedMs: ms, complete }, failed, max)).toBe(code);
  },
);

function shown(isTTY: boolean, act: (progress: Progress) => void): string {
  vi.stubEnv('TERM', 'xterm');
  let text = '';
  act(new Progress({ isTTY, columns: 12, write: (part) => (text += part) }));
  return text.replace(/\d\d:\d\d:\d\d\.\d+Z /g, '').replace(/\d+ s /g, 'N s ');
}

test('a log gets a plain line for each change', () => {
  expect(shown(false, (progress) => ['a', 'a', 'b\x1b[2J\nc'].map((text) => progress.show(text)))).toBe('a\nb [2J c\n');
});

test('a terminal gets one line, except while a command writes to it', () => {
  const text = shown(true, (progress) => {
    progress.show('a long line of text');
    progress.share(true);
    progress.show('b');
  });
  expect(text).toBe('\r\x1b[2KN s  a long\r\x1b[2Kb\n');
});
