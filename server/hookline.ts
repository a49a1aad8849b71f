import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { version } from '@/package.json';
import { EXIT } from './commands/output';
import { readSettings } from './read-settings';
import { flagOf, type Group, settingsIn } from './settings';
import { UserError } from './user-error';

type Flags = Record<string, unknown> & { json?: boolean };

const program = new Command('hookline')
  .description("Shows whether a Kubernetes cluster's webhooks really serve.")
  .version(version, '--version')
  .exitOverride();

function command(usage: string, about: string, groups: Group[], options?: { isDefault: boolean }): Command {
  const added = program.command(usage, options).description(about);
  for (const [name, { value, repeats, about }] of settingsIn(groups)) {
    const flag = flagOf(name);
    if (!value) added.option(flag, about).option(flag.replace('--', '--no-'), `do not ${about}`);
    else if (repeats)
      added.option(`${flag} <${value}>`, about, (item: string, items: string[] = []) => [...items, item]);
    else added.option(`${flag} <${value}>`, about);
  }
  if (groups.length > 0) added.option('--config <FILE>', 'read settings from this YAML or JSON file');
  return added;
}

/** Exits once the output is written, without waiting for probes that hang. */
function exit(code: number): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}

// Each command loads its own code, so that none pays for another's.

command('serve', 'run the dashboard', ['serving', 'cluster', 'probing'], { isDefault: true }).action(
  async (flags: Flags) => exit(await (await import('./commands/serve')).serve(readSettings(flags))),
);

command('check [TARGET...]', 'take one look at every target, or at the named ones', ['cluster', 'probing'])
  .option('--json', 'print the result as JSON')
  .action(async (patterns: string[], flags: Flags) =>
    exit(await (await import('./commands/check')).check(patterns, readSettings(flags), flags)),
  );

command('explain <TEXT...>', 'from an error message, or - for standard input, to its target and cause', [
  'cluster',
  'probing',
])
  .option('--dashboard <URL>', 'ask this running dashboard, which has the history, and not the cluster')
  .option('--json', 'print the result as JSON')
  .action(async (words: string[], flags: Flags) =>
    exit(await (await import('./commands/explain')).explain(words, readSettings(flags), flags)),
  );

program
  .command('lint <PATH...>')
  .description('run the static rules on manifests: files, folders, or - for standard input')
  .option('--json', 'print the result as JSON')
  .action(async (paths: string[], flags: Flags) => exit(await (await import('./commands/lint')).lint(paths, flags)));

command('wait <TARGET...>', 'return once the targets exist and really serve', ['cluster', 'probing'])
  .option('--timeout <TIME>', 'how long to wait (2m)')
  .option('--json', 'print the result as JSON')
  .action(async (patterns: string[], flags: Flags) =>
    exit(await (await import('./commands/wait')).wait(patterns, readSettings(flags), flags)),
  );

command('watch <KIND/NAME> [COMMAND...]', 'follow a rollout and give its verdict', ['cluster', 'probing'])
  .usage('KIND/NAME [options] [-- COMMAND...]')
  .option('-n, --namespace <NS>', "the workload's namespace (that of the kubeconfig context)")
  .option('--max-down <TIME>', 'how long calls may fail, down and degraded together, with exit code 0 (0ms)')
  .option('--timeout <TIME>', 'for COMMAND and the rollout together (10m from the end of COMMAND)')
  .option('--record <FILE>', 'write a recording of it, for `hookline replay`')
  .option('--json', 'print the result as JSON')
  .action(async (name: string, words: string[], flags: Flags) => {
    // Without the dashes, the command's own flags would be taken for ours.
    if (words.length > 0 && process.argv.at(-words.length - 1) !== '--') {
      throw new UserError('Write the workload as KIND/NAME, and put -- before the command.');
    }
    exit(await (await import('./commands/watch')).watch(name, words, readSettings(flags), flags));
  });

program
  .command('docs [CODE]')
  .description("explain a finding's code, or list the codes")
  .action(async (code: string | undefined) => exit((await import('./commands/docs')).docs(code)));

command('replay <FILE>', 'run the dashboard on a recording', ['serving']).action(async (file: string, flags: Flags) =>
  exit(await (await import('./commands/replay')).replay(file, readSettings(flags))),
);

command('demo', 'run the dashboard on recordings of five failures and their fixes', ['serving']).action(
  async (flags: Flags) => exit(await (await import('./commands/demo')).demo(readSettings(flags))),
);

function fail(error: unknown): void {
  // Commander has printed its own message.
  if (!(error instanceof CommanderError))
    process.stderr.write(`${error instanceof UserError ? error.message : inspect(error)}\n`);
  exit(error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.cannotTell);
}

// Node's own exit code for a crash is 1, which scripts would read as a failing webhook.
process.on('uncaughtException', fail);
process.stdout.on('error', () => process.exit(EXIT.cannotTell));
program.parseAsync().catch(fail);
