import { minorOf } from '@/lib/model/facts';

/** What differs between the Go versions that API servers are built for. Each is a GODEBUG default. */
export interface GoRules {
  /** x509negativeserial: refused from Go 1.23, and so from Kubernetes 1.32. */
  takesNegativeSerials: boolean;
  /** rsa1024min: from Go 1.24, and so from Kubernetes 1.33. */
  minRsaBits: number;
}

export const LENIENT: GoRules = { takesNegativeSerials: true, minRsaBits: 0 };

/** For an API server's gitVersion. One that does not say gets the latest rules. */
export function goRulesOf(version?: string): GoRules {
  const minor = minorOf(version) ?? Infinity;
  return { takesNegativeSerials: minor < 32, minRsaBits: minor < 33 ? 0 : 1024 };
}
