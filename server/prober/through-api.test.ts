import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { probeProxy } from './through-api';

/** An API server that leaves the first `lost` proxied requests unanswered, and its own too if it is `frozen`. */
function connection(lost: number, frozen: boolean) {
  let proxied = 0;
  return {
    async request(path: string, { signal }) {
      if (path === '/version' ? frozen : proxied++ < lost) await sleep(60_000, undefined, { signal });
      return Object.assign(Readable.from([Buffer.from('{}')]), { statusCode: 200 });
    },
  };
}

test.concurrent.each([
  ['a quick API server that gets no answer', 2, false, 'unreachable'],
  ['one that was frozen for a while', 2, true, 'ok'],
  ['a slow one that never gets an answer', 3, true, 'unreachable'],
])('%s', async (_name, lost, frozen, outcome) => {
  const pod = { namespace: 'a', name: 'b' };
  expect(await probeProxy(connection(lost, frozen), pod, 443, 600)).toMatchObject({ outcome });
});
