import { editCommand } from '../failures/service';
import type { SetupRule } from '../rule';

export const tlsVerificationOff: SetupRule = ({ cluster }, target) =>
  target.bundle.state === 'skipped'
    ? [
        {
          code: 'tls-verification-off',
          severity: 'advice',
          step: 'tls',
          summary: `The API server does not verify the certificate of ${target.name}.`,
          observed: 'insecureSkipTLSVerify: true',
          consequence: "Whatever answers at the Service's address can pose as this API.",
          fix: { text: 'Replace insecureSkipTLSVerify with a caBundle.', command: editCommand({ cluster, target }) },
        },
      ]
    : [];
