import { createContext, Script } from 'node:vm';
import { z } from 'zod';
import { sourceOf } from '@/lib/recording/recording';
import { duration, SECOND } from '@/lib/text';
import { render } from '@/lib/views';
import { type Source, TooMuch } from '@/lib/views/source';
import type { Subject } from '@/server/http/api';
import { UserError } from '@/server/user-error';
import { readRecording } from './file';

/** Several times what the largest recording needs, and the most for which a made-up one can hold the process. */
const DEADLINE_MS = 20 * SECOND;
/** It comes from the script's context, so it is no instance of our Error. */
const Timeout = z.object({ code: z.literal('ERR_SCRIPT_EXECUTION_TIMEOUT') });

/**
 * No count of facts foresees every costly mix of rules, selectors and namespaces, so work is timed too. A script's
 * timeout is Node's one way to stop synchronous code. That leaves caches half made, so nothing is read afterwards.
 */
export function deadline(ms: number): NonNullable<Source['bounded']> {
  const [script, context] = [new Script('work()'), createContext()];
  let refusal: TooMuch | undefined;
  return (work) => {
    if (refusal) throw refusal;
    context.work = work;
    try {
      return script.runInContext(context, { timeout: ms, displayErrors: false });
    } catch (error) {
      if (!Timeout.safeParse(error).success) throw error;
      refusal = new TooMuch(`This recording took more than ${duration(ms)} to work out, and was given up.`);
      throw refusal;
    }
  };
}

/** Reads and folds a file, or throws a UserError that says what is wrong with it. */
export async function openRecording(path: string, demo = false): Promise<Subject> {
  const source = sourceOf(await readRecording(path), demo);
  const bounded = deadline(DEADLINE_MS);
  try {
    bounded(() => render(source, 'overview', {}));
  } catch (error) {
    throw error instanceof TooMuch ? new UserError(`Cannot replay ${path}. ${error.message}`) : error;
  }
  return { source: { ...source, bounded }, isReady: () => true, stop: () => {} };
}
