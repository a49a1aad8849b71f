import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';
import { BadRecording, CUT_SHORT, checkBytes, linesOf, parseRecording } from '@/lib/recording/format';
import { LIMITS, type Recording } from '@/lib/recording/recording';
import { describeFileError, errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';

/** RFC 1952, section 2.3.1. */
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
/** A few milliseconds' work, after which the probes get their turn. */
const LINES_PER_TURN = 1000;

/** Throws BadRecording if the result would be past a limit. */
export async function encode(recording: Recording): Promise<Buffer<ArrayBuffer>> {
  const lines: Buffer[] = [];
  let bytes = 0;
  for (const line of linesOf(recording)) {
    bytes += Buffer.byteLength(line);
    checkBytes(bytes);
    if (lines.push(Buffer.from(line)) % LINES_PER_TURN === 0) await yieldTurn();
  }
  return Buffer.from(await promisify(gzip)(Buffer.concat(lines)));
}

function inflate(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.bytes });
  } catch (error) {
    if (errorCode(error) === 'ERR_BUFFER_TOO_LARGE') checkBytes(Infinity, 'inflates to more than');
    throw new BadRecording(errorCode(error) === 'Z_BUF_ERROR' ? CUT_SHORT : 'is damaged: it does not decompress');
  }
}

/** Some browsers decompress a download, so the bytes say whether it is compressed, and never the name. */
export function decode(bytes: Buffer): Recording {
  checkBytes(bytes.length);
  return parseRecording(new TextDecoder().decode(GZIP_MAGIC.equals(bytes.subarray(0, 2)) ? inflate(bytes) : bytes));
}

export async function readRecording(path: string): Promise<Recording> {
  // `end` is inclusive, so this reads one byte too many of a file that is too large, or of a pipe that never ends.
  const bytes = await buffer(createReadStream(path, { end: LIMITS.bytes })).catch((error: unknown) => {
    throw new UserError(`Cannot read ${path}: ${describeFileError(error)}.`);
  });
  try {
    return decode(bytes);
  } catch (error) {
    throw error instanceof BadRecording ? new UserError(`${path} ${error.message}.`) : error;
  }
}
