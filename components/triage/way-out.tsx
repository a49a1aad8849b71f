import type { ReactNode } from 'react';
import type { WayOut } from '@/lib/wire/triage';
import { CopyBlock } from '../ui/copy';
import { Fold, Section } from '../ui/section';

function Steps({ way }: { way: WayOut }): ReactNode {
  return (
    <div className="wrap-anywhere space-y-2">
      <p>{way.text}</p>
      <p>
        <span className="font-medium text-warn">Meanwhile:</span> {way.meanwhile}
      </p>
      {way.revertedBy && <p>{way.revertedBy}</p>}
      <CopyBlock text={way.command} label="the bypass" />
      <p className="text-muted">Keep the undo before you run that:</p>
      <CopyBlock text={way.undo} label="the undo" />
    </div>
  );
}

/** The worst target's bypass, with those of its neighbours folded away. */
export function WaysOut({ ways: [first, ...others] }: { ways: WayOut[] }): ReactNode {
  if (!first) return null;
  return (
    <Section title="The way out" note={others.length > 0 ? first.target : 'A bypass, not the fix'}>
      <div className="space-y-2">
        <Steps way={first} />
        {others.map((way) => (
          <Fold key={way.target} summary={way.target}>
            <Steps way={way} />
          </Fold>
        ))}
      </div>
    </Section>
  );
}
