import { execFile } from 'node:child_process';
import { statePath } from '@/e2e/lab';

export interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs a command line as someone who pasted it into a shell would. */
export function paste(command: string): Promise<Outcome> {
  const options = { cwd: statePath(), env: { ...process.env, KUBECONFIG: statePath('admin.conf') } };
  return new Promise((resolve) => {
    execFile('sh', ['-c', command], options, (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr }));
  });
}

export async function succeed(command: string): Promise<string> {
  const { ok, stdout, stderr } = await paste(command);
  if (!ok) throw new Error(`${command}\n${stderr}`);
  return stdout;
}
