import { z } from 'zod';

export const Certificate = z.object({
  /** SHA-256 of the DER bytes, in hex. */
  fingerprint: z.string(),
  subject: z.string(),
  issuer: z.string(),
  /** DNS and IP subject alternative names. */
  names: z.array(z.string()),
  notBefore: z.number(),
  notAfter: z.number(),
  isCa: z.boolean(),
});
export type Certificate = z.infer<typeof Certificate>;

/** What a target trusts. `empty` means the API server's system roots, and `skipped` that it does not verify. */
export const Bundle = z.object({
  /** A short digest of the bytes. */
  id: z.string(),
  state: z.enum(['present', 'empty', 'invalid', 'skipped']),
  certificates: z.array(Certificate),
});
export type Bundle = z.infer<typeof Bundle>;

export const TrustCode = z.enum([
  'ca-bundle-empty',
  'ca-bundle-invalid',
  'cert-untrusted',
  'cert-expired',
  'cert-not-yet-valid',
  'cert-name-mismatch',
  'cert-unusable',
]);
export type TrustCode = z.infer<typeof TrustCode>;

/** What Go makes of one served chain under one bundle. */
export const Trust = z.object({
  /** Absent when the chain verifies. `detail` is a clause that names the certificate and the observed value. */
  fault: z.object({ code: TrustCode, detail: z.string() }).optional(),
  /** Leaf first: the verifying chain that lasts longest. Empty when none verifies. */
  path: z.array(Certificate),
});
export type Trust = z.infer<typeof Trust>;
