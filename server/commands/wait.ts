import { setTimeout as sleep } from 'node:timers/promises';
import type { Target } from '@/lib/model/target';
import { matchesPattern } from '@/lib/model/target-pattern';
import { type Obstacle, obstacleTo } from '@/lib/rollout/passing';
import { Scene } from '@/lib/rules/scene';
import { duration } from '@/lib/text';
import { render } from '@/lib/views';
import { hidesTargets } from '@/lib/views/moment';
import { attemptsEnded, type Live, reviewPolicy, startLive } from '@/server/live';
import { plain } from '@/server/printable';
import { Period, parseValue, type Settings } from '@/server/settings';
import { describeTargets } from './check';
import { EXIT, printJson } from './output';
import { Progress } from './progress';

const POLL_MS = 100;

type Wants = (target: Pick<Target, 'id' | 'name' | 'configuration'>) => boolean;

function obstaclesAt({ journal, sampler }: Live, patterns: string[], wants: Wants, at: number): Obstacle[] {
  const observer = journal.fold.observer.at(at);
  if (observer?.state !== 'live') return [{ text: observer?.message ?? 'Reading the cluster', blind: true }];
  const scene = new Scene(journal.fold, at);
  const missing = patterns
    .filter((pattern) => !scene.allTargets.some((target) => matchesPattern(pattern, target)))
    .map((pattern) => ({ text: `No target matches ${pattern}`, blind: hidesTargets(observer.denied) }));
  const unready = scene.backends().flatMap((backend) =>
    [...backend.judgements.values()]
      .filter(({ target }) => wants(target))
      .flatMap((judgement) => {
        const obstacle = obstacleTo(backend, judgement, at);
        return obstacle ? [{ ...obstacle, text: `${judgement.target.id} ${obstacle.text}` }] : [];
      }),
  );
  const unsampled = [
    ...(sampler?.rejection ? [{ text: `The sample fails: ${sampler.rejection}`, blind: true }] : []),
    ...(sampler?.isSettled === false ? [{ text: 'The sample has not been answered', blind: true }] : []),
  ];
  return [...missing, ...unready, ...unsampled];
}

function inWords([first, ...rest]: Obstacle[]): string {
  return `${first?.text.replace(/\.$/, '')}${rest.length > 0 ? `, and ${rest.length} more` : ''}.`;
}

export async function wait(
  patterns: string[],
  settings: Settings,
  flags: { json?: boolean; timeout?: unknown },
): Promise<number> {
  const timeoutMs = parseValue(Period.prefault('2m'), flags.timeout, '--timeout');
  const deadline = performance.now() + timeoutMs;
  const wants: Wants = (target) => patterns.some((pattern) => matchesPattern(pattern, target));
  const progress = new Progress();
  const live = await startLive({
    settings,
    wants,
    pace: 'fast',
    reviews: reviewPolicy(settings, 'until-answered', true),
    say: (text) => progress.note(text),
  });

  let obstacles: Obstacle[];
  for (;;) {
    const at = live.clock.now();
    obstacles = obstaclesAt(live, patterns, wants, at);
    if (obstacles.length === 0) {
      const ended = await attemptsEnded(live, at, deadline - performance.now());
      obstacles = ended ? obstaclesAt(live, patterns, wants, at) : [{ text: 'A probe has no answer', blind: true }];
    }
    if (obstacles.length === 0 || performance.now() >= deadline) break;
    progress.show(inWords(obstacles));
    await sleep(POLL_MS);
  }
  progress.clear();
  const { meta, targets: all } = render(live.source, 'targets', {});
  live.stop();

  const targets = all.filter(wants);
  if (flags.json) printJson({ meta, targets, findings: live.sampler?.findings ?? [] });
  else if (targets.length > 0) console.log(describeTargets(targets).join('\n'));
  if (obstacles.length === 0) return EXIT.ok;
  console.error(plain(`Gave up after ${duration(timeoutMs)}. ${inWords(obstacles)}`));
  return obstacles.every(({ blind }) => blind) ? EXIT.cannotTell : EXIT.failing;
}
