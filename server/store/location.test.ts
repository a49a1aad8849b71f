import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ApiError } from '@/server/kube/errors';
import { dataDirectory, Location } from './location';
import { temporaryPath } from './testing/run';

test.each([
  [undefined, {}, 'linux', join(homedir(), '.local/share/hookline')],
  [undefined, { XDG_DATA_HOME: '/data' }, 'linux', '/data/hookline'],
  [undefined, { XDG_DATA_HOME: 'relative' }, 'linux', join(homedir(), '.local/share/hookline')],
  [undefined, {}, 'darwin', join(homedir(), 'Library/Application Support/hookline')],
  ['here', { XDG_DATA_HOME: '/data' }, 'linux', join(process.cwd(), 'here')],
])('the data directory for %s with %o on %s', (given, env, platform, expected) => {
  expect(dataDirectory(given, env, platform)).toBe(expected);
});

test('a cluster is known by kube-system, and by its address only when it does not say', async () => {
  const folder = dirname(temporaryPath());
  const at = (server, answer) =>
    new Location(folder, {
      server,
      json: () =>
        answer instanceof Error ? Promise.reject(answer) : Promise.resolve({ items: [{ metadata: { uid: answer } }] }),
    });
  const first = await at('https://one', 'uid-1').ask();
  expect(await at('https://other', 'uid-1').ask()).toBe(first);

  const away = at('https://one', new Error('refused'));
  expect([await away.ask(), away.lastKnown()]).toEqual([undefined, first]);
  const forbidden = new ApiError(403, 'Forbidden', 'no');
  expect(await at('https://one', forbidden).ask()).toBe(first);

  const paths = [first, await at('https://one', 'uid-2').ask(), await at('https://new', forbidden).ask()];
  expect(new Set(paths.filter(Boolean)).size).toBe(3);
  expect(away.lastKnown()).toBe(paths[1]);
});
