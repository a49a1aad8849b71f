import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Retries until `attempt` neither throws nor returns false, and gives its value. At the deadline it throws the last failure. */
export async function eventually<T>(
  attempt: () => T | false | Promise<T | false>,
  { timeoutMs = 90_000, everyMs = 100 } = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const value = await attempt();
      if (value !== false) return value;
      throw new Error(`Still false after ${timeoutMs} ms: ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(everyMs);
  }
}
