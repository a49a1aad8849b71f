import type { RolloutKind } from '../wire/rollout';

export const KIND: Record<RolloutKind, string> = {
  install: 'First install',
  upgrade: 'Upgrade',
  restart: 'Restart',
  rollback: 'Rollback',
  churn: 'Pod churn',
  certificate: 'Certificate rotation',
};
