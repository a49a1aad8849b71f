function sized(lengthBytes: number, content: Buffer): Buffer {
  const length = Buffer.alloc(lengthBytes);
  length.writeUIntBE(content.length, 0, lengthBytes);
  return Buffer.concat([length, content]);
}

function handshakeRecord(type: number, content: Buffer): Buffer {
  const message = Buffer.concat([Buffer.of(type), sized(3, content)]);
  return Buffer.concat([Buffer.from('160303', 'hex'), sized(2, message)]);
}

/** A TLS 1.2 server's first flight whose certificate is not DER. OpenSSL refuses to serve one, hence the raw bytes. */
export function malformedHandshake(): Buffer {
  const [version, noSession, ecdheEcdsaAes128, noCompression, renegotiationInfo] = [
    '0303',
    '00',
    'c02b',
    '00',
    '0005ff01000100',
  ];
  const hello = [version, '2a'.repeat(32), noSession, ecdheEcdsaAes128, noCompression, renegotiationInfo].join('');
  return Buffer.concat([
    handshakeRecord(2, Buffer.from(hello, 'hex')),
    handshakeRecord(11, sized(3, sized(3, Buffer.from('this is no certificate')))),
    handshakeRecord(14, Buffer.alloc(0)),
  ]);
}
