const BEGIN = /^-----BEGIN CERTIFICATE-----[ \t]*\r?$/;
const END = /^-----END CERTIFICATE-----[ \t]*\r?$/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/**
 * The bodies of the CERTIFICATE blocks that Go's encoding/pem finds. It skips a damaged block and goes on, and
 * wants each marker alone on its line. A block with headers fails as base64, and a pool would skip it too.
 */
export function certificateBlocks(pem: string): Buffer[] {
  const blocks: Buffer[] = [];
  let body: string[] | undefined;
  for (const line of pem.split('\n')) {
    if (BEGIN.test(line)) {
      body = [];
    } else if (body && END.test(line)) {
      const encoded = body.join('').replace(/[ \t\r]/g, '');
      if (encoded.length % 4 === 0 && BASE64.test(encoded)) blocks.push(Buffer.from(encoded, 'base64'));
      body = undefined;
    } else {
      body?.push(line);
    }
  }
  return blocks;
}
