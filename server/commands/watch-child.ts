import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { SECOND } from '@/lib/text';
import { describeFileError } from '@/server/system-error';
import { UserError } from '@/server/user-error';

/** Time for a deployer such as Helm to mark its release as failed, and not leave it pending. */
const GRACE_MS = 10 * SECOND;

/** The user's COMMAND. It runs with no shell, and all of its output goes to standard error. */
export class Child {
  /** Set once it has ended. A signal leaves no exit code. */
  ending: { exitCode: number | null; signal: string | null } | undefined;
  private readonly ended: Promise<unknown>;

  private constructor(private readonly process: ChildProcess) {
    this.ended = new Promise((resolve) =>
      process.once('exit', (exitCode, signal) => {
        this.ending = { exitCode, signal };
        resolve(undefined);
      }),
    );
  }

  static async start([program = '', ...args]: string[]): Promise<Child> {
    try {
      const child = new Child(spawn(program, args, { stdio: ['inherit', 2, 2] }));
      await once(child.process, 'spawn');
      return child;
    } catch (error) {
      const hint = /\s/.test(program) ? ' It runs with no shell: give each word apart, or use sh -c.' : '';
      throw new UserError(`Cannot start ${JSON.stringify(program)}: ${describeFileError(error)}.${hint}`);
    }
  }

  /** Such as "the command exited with code 1". */
  get failure(): string | undefined {
    if (!this.ending || this.ending.exitCode === 0) return undefined;
    const { exitCode, signal } = this.ending;
    return signal ? `the command was ended by ${signal}` : `the command failed with exit code ${exitCode}`;
  }

  /** Returns once it has ended. With no signal it is only given time to. */
  async stop(signal: NodeJS.Signals | undefined): Promise<void> {
    if (signal) this.process.kill(signal);
    const timer = setTimeout(() => this.process.kill('SIGKILL'), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }
}
