import type { ReactNode } from 'react';
import type { WallView } from '@/lib/wire/rollout';
import { RelativeTime } from '../time/time';
import { type Look, TONE_TEXT } from '../ui/badge';
import { STATUS, VERDICT } from '../ui/status';
import { useSize } from '../ui/use-size';

type Item = { key: string; look: Look; name: string; text: string; when?: string };

/** Nobody can scroll here, so it shows as many items as fit whole. `counted`: the items are all that there are. */
function Panel({
  title,
  items,
  empty,
  counted,
}: {
  title: string;
  items: Item[];
  empty?: string;
  counted?: boolean;
}): ReactNode {
  const [measureList, room] = useSize();
  const [measureItem, item] = useSize();
  const fitting = Math.max(1, Math.floor(room.height / (item.height || Infinity)));
  return (
    <section
      aria-label={title}
      className="flex min-w-0 flex-1 flex-col overflow-hidden rounded-[0.4em] border bg-surface px-[0.9em] py-[0.5em]"
    >
      <h2 className="flex justify-between text-muted">
        {title}
        {counted && items.length > fitting && <span>and {items.length - fitting} more</span>}
      </h2>
      {items.length === 0 && <p className="py-[0.5em] text-[1.2em]">{empty}</p>}
      <ul ref={measureList} className="min-h-0 flex-1 divide-y overflow-hidden">
        {items.slice(0, fitting).map(({ key, look: { tone, icon: Icon, label }, name, text, when }, index) => (
          <li key={key} ref={index === 0 ? measureItem : undefined} className="h-[4.8em] py-[0.3em]">
            <div className="flex items-center gap-[0.45em] text-[1.2em]">
              <Icon role="img" aria-label={label} className={`size-[1.1em] shrink-0 ${TONE_TEXT[tone]}`} />
              <span className="flex-1 truncate font-bold">{name}</span>
              <span className="text-[0.8em] text-muted">{when ? <RelativeTime time={when} /> : label}</span>
            </div>
            <p className="wrap-anywhere line-clamp-2 pl-[2.05em] text-[0.9em]">{text}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** What the wall shows while nothing rolls out. */
export function Resting({ view: { troubled, recent } }: { view: WallView }): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 gap-[0.5em] portrait:flex-col">
      {troubled.length > 0 && (
        <Panel
          title="Needs attention"
          counted
          items={troubled.map(({ name, status, text }, index) => ({
            key: `${index} ${name}`,
            look: STATUS[status],
            name,
            text,
          }))}
        />
      )}
      <Panel
        title="Last rollouts"
        empty="None seen yet. The next one will appear here by itself."
        items={recent.map(({ id, verdict, name, sentence, start }) => ({
          key: id,
          look: VERDICT[verdict],
          name,
          text: sentence,
          when: start,
        }))}
      />
    </div>
  );
}
