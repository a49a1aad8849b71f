import type { ReactNode } from 'react';
import { capitalize } from '@/lib/text';
import type { Rollout } from '@/lib/wire/rollout';
import { RelativeTime } from '../time/time';
import { Link } from '../ui/link';
import { Section } from '../ui/section';
import { VerdictBadge } from '../ui/status';

export function RecentRollouts({ rollouts }: { rollouts: Rollout[] }): ReactNode {
  return (
    <Section title="Recent rollouts" flush>
      {rollouts.length === 0 && <p className="px-4 py-3 text-muted">None while Hookline was watching.</p>}
      <ul className="divide-y">
        {rollouts.map((rollout) => (
          <li key={rollout.id}>
            <Link
              to="/rollout"
              query={{ id: rollout.id }}
              className="-outline-offset-2 block px-4 py-2.5 hover:bg-raised"
            >
              <div className="flex items-center gap-2">
                <VerdictBadge rollout={rollout} />
                <span className="flex-1 font-medium">{capitalize(rollout.kind)}</span>
                <span className="text-muted text-xs">
                  <RelativeTime time={rollout.start} />
                </span>
              </div>
              <p className="wrap-anywhere mt-1 text-muted">{rollout.sentence}</p>
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}
