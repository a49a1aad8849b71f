import { format } from 'node:util';
import { pino } from 'pino';
import { plain } from '@/server/printable';
import type { Settings } from './settings';

let asText = true;

function write(line: string): void {
  if (!asText) return void process.stderr.write(line);
  const { msg, err }: { msg?: string; err?: { stack?: string } } = JSON.parse(line);
  process.stderr.write(`${plain([msg, err?.stack].filter(Boolean).join('\n'))}\n`);
}

/** Each message is a whole sentence, since a terminal shows it without its fields. */
export const log = pino(
  { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
  { write },
);

/** Sets up the server's log. Next prints through the console, so that is led into the log too. */
export function startServerLog({ logFormat, logLevel }: Settings): void {
  asText = logFormat === 'auto' ? process.stderr.isTTY : logFormat === 'text';
  log.level = logLevel;
  console.log = (...parts): void => log.debug(format(...parts));
  console.warn = (...parts): void => log.warn(format(...parts));
  console.error = (...parts): void => log.error(format(...parts));
}
