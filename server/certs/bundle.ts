import { rootCertificates } from 'node:tls';
import type { Bundle } from '@/lib/model/certificate';
import { digest } from '@/server/digest';
import { LENIENT } from './go-rules';
import { type Parsed, parseCertificate } from './parse';
import { certificateBlocks } from './pem';

export interface Roots {
  state: 'present' | 'empty' | 'invalid';
  certificates: Parsed[];
  /** Why the first block that was skipped could not be parsed. */
  problem?: string;
}

/** client-go's transport/transport.go: no bytes mean the system's roots, and otherwise one good block suffices. */
export function readBundle(caBundleBase64: string | undefined, rules = LENIENT): Roots {
  const pem = Buffer.from(caBundleBase64 ?? '', 'base64').toString('latin1');
  if (pem === '') return { state: 'empty', certificates: [] };
  const blocks = certificateBlocks(pem).map((der) => parseCertificate(der, rules));
  const certificates = distinct(blocks.filter((block) => typeof block !== 'string'));
  const problem = blocks.find((block) => typeof block === 'string');
  return { state: certificates.length > 0 ? 'present' : 'invalid', certificates, problem };
}

export function distinct(certificates: Parsed[]): Parsed[] {
  return [...new Map(certificates.map((certificate) => [certificate.facts.fingerprint, certificate])).values()];
}

let systemBlocks: Buffer[] | undefined;

/** The system roots that may bear this encoded name. Searching the bytes spares parsing some 150 others. */
export function systemRootsMentioning(rawName: string): Parsed[] {
  systemBlocks ??= rootCertificates.flatMap(certificateBlocks);
  return systemBlocks
    .filter((der) => der.includes(rawName, 0, 'hex'))
    .map((der) => parseCertificate(der))
    .filter((root) => typeof root !== 'string');
}

/** Facts about the certificates that some API server can read. Whatever else was pasted into the bundle is dropped. */
export function describeBundle(caBundleBase64: string | undefined): Bundle {
  const { state, certificates } = readBundle(caBundleBase64);
  return {
    id: digest(Buffer.from(caBundleBase64 ?? '', 'base64')),
    state,
    certificates: certificates.map(({ facts }) => facts),
  };
}
