import { closeSync, openSync, readSync } from 'node:fs';
import { isMap, isScalar, parseAllDocuments } from 'yaml';
import { describeFileError } from '@/server/system-error';
import { UserError } from './user-error';

const MAX_BYTES = 64 * 1024;

function readText(path: string): string {
  const buffer = Buffer.alloc(MAX_BYTES + 1);
  let size = 0;
  try {
    const file = openSync(path, 'r');
    for (let read = 1; read > 0 && size < buffer.length; size += read) read = readSync(file, buffer.subarray(size));
    closeSync(file);
  } catch (error) {
    throw new UserError(`Cannot read the settings file ${path}: ${describeFileError(error)}.`);
  }
  if (size > MAX_BYTES) throw new UserError(`The settings file ${path} is larger than 64 KiB.`);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(buffer.subarray(0, size));
  } catch {
    throw new UserError(`The settings file ${path} is not UTF-8 text: save it as UTF-8.`);
  }
}

/** YAML or JSON. Every value stays text, as in a flag, so that a context named 010 keeps its name. */
export function readSettingsFile(path: string): Record<string, unknown> {
  const documents = parseAllDocuments(readText(path), {
    schema: 'failsafe',
    customTags: ['null'],
    logLevel: 'silent',
  });
  // The parser's own message quotes the line, which may hold a secret.
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    const fault = error.code === 'DUPLICATE_KEY' ? 'repeats a key' : 'is not valid YAML';
    throw new UserError(`The settings file ${path} ${fault} at line ${error.linePos?.[0].line}.`);
  }
  const [document, second] = documents.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === null),
  );
  if (!document) return {};
  if (second) throw new UserError(`The settings file ${path} holds more than one document.`);
  if (!isMap(document.contents)) throw new UserError(`The settings file ${path} must hold lines such as "port: 7380".`);
  try {
    return document.toJS({ maxAliasCount: 0 });
  } catch {
    throw new UserError(`The settings file ${path} has an alias. Put quotes around a value that starts with *.`);
  }
}
