import { wayOut } from '../bypass/way-out';
import { changesOf } from '../changes/feed';
import { compareText, getOrCreate, maxBy } from '../collections';
import { candidatesFor, describeSubject } from '../explain/candidates';
import { type Diagnosis, diagnose } from '../explain/diagnose';
import { type Sighting, sightingFor, sightingIn } from '../explain/evidence';
import { type Clue, parseErrors } from '../explain/parse';
import { suspicionOf } from '../explain/suspects';
import { evidenceOf } from '../health/evidence';
import { isFailing } from '../model/finding';
import { count, DAY, iso, MINUTE, utc } from '../text';
import type { Headline } from '../wire/common';
import type { ExplainView, Match } from '../wire/triage';
import type { ViewQuery } from '../wire/views';
import { unlessFresh } from './headline';
import { hidesTargets, type Moment, momentOf } from './moment';
import type { Source } from './source';

export const NO_ERROR_FOUND = 'This text holds no error of a webhook or an aggregated API.';

const CHANGES_SHOWN = 5;
const IDLE_SUSPECTS = 3;
/** Each ten minutes of the past may have to be read from the store. Errors in further ones are judged as of now. */
const PAST = { stepMs: 10 * MINUTE, steps: 3 };
/** An error this fresh is still to be believed where no probe can see its fault. */
const FRESH_MS = 10 * MINUTE;

/** An error, with the moment at which it is judged. */
interface Case {
  clue: Clue;
  now: Moment;
  judged: Moment;
}

type Ranked = Match & { rank: number };

const RANKS: Record<Diagnosis['basis'], number> = { confirmed: 9, text: 8, different: 7, unseen: 6, denial: 5 };

export function explainView(now: Moment, { text }: ViewQuery<'explain'>, source: Source): ExplainView {
  const { clues, more } = parseErrors(text, now.at);
  const past = new Map<number, Moment>();
  const steps = new Set<number>();
  const ranked: Ranked[] = [];
  const unmatched: ExplainView['unmatched'] = [];
  for (const clue of clues) {
    const at = clue.time?.at ?? Infinity;
    const step = Math.floor(at / PAST.stepMs);
    if (at < now.at && steps.size < PAST.steps) steps.add(step);
    const reachable = at < now.at && steps.has(step);
    const moment = reachable ? getOrCreate(past, at, () => momentOf(source, { at })) : now;
    const found =
      moment !== now && moment.meta.freshness.state === 'live' ? matchesFor({ clue, now, judged: moment }) : [];
    if (found.length === 0) found.push(...matchesFor({ clue, now, judged: now }));
    if (found.length === 0) unmatched.push({ quote: clue.quote, reason: whyUnmatched(clue, now) });
    ranked.push(...found);
  }
  const distinct = new Map<string, Match>();
  for (const { rank: _, ...match } of ranked.sort((a, b) => Number(b.ongoing) - Number(a.ongoing) || b.rank - a.rank)) {
    getOrCreate(distinct, `${match.target} ${match.findings[0]?.code}`, () => match);
  }
  const matches = [...distinct.values()];
  return {
    meta: now.meta,
    headline: unlessFresh(now, headlineOf(matches, unmatched)),
    matches,
    unmatched,
    truncated: more,
  };
}

function matchesFor(each: Case): Ranked[] {
  const { clue, now, judged } = each;
  const nameless = clue.subject.type === 'timeout' || clue.subject.type === 'some-api';
  const sightings = candidatesFor(clue, judged.scene.allTargets).flatMap(
    (target) =>
      (nameless && judged === now
        ? sightingIn(now.scene, target)
        : sightingFor(clue, target, judged, judged !== now)) ?? [],
  );
  if (nameless) return suspectsFor(each, sightings);
  const diagnosed = sightings.map((sighting) => ({ sighting, ...diagnose(clue, sighting) }));
  // Of namesakes, those that were not seen to fail this way are cleared by one that was.
  const best = maxBy(diagnosed, ({ basis }) => Number(basis === 'confirmed'))?.basis;
  const kept = diagnosed.filter(({ basis }) => best !== 'confirmed' || basis === best);
  const ambiguous = kept.length > 1 && best !== 'confirmed';
  return kept.map(({ sighting, basis, findings }) => {
    const present = sightingIn(now.scene, sighting.report.target);
    const failsNow = isFailing(present?.report.health.status);
    const fresh = !sighting.failure && now.at - (clue.time?.at ?? now.at) < FRESH_MS;
    const believed =
      fresh &&
      present !== undefined &&
      findings[0]?.severity === 'critical' &&
      !isFailing(sighting.report.health.status);
    const ongoing = basis !== 'denial' && (failsNow || believed);
    const cause =
      sighting.at === now.scene.at || believed
        ? { code: findings[0]?.code, denied: clue.denial && basis !== 'different' }
        : {};
    const namesakes = ambiguous ? ` The text fits ${count(kept.length, 'target')}, and does not say which.` : '';
    return {
      ...matchOf(each, sighting),
      kind: basis === 'denial' ? 'denial' : ambiguous ? 'suspect' : 'failure',
      reasoning: reasoningOf(each, sighting, basis) + namesakes,
      ongoing,
      findings,
      wayOut: ongoing && present ? wayOut(present.backend, present.report, cause) : undefined,
      rank: RANKS[basis],
    };
  });
}

function suspectsFor(each: Case, sightings: Sighting[]): Ranked[] {
  const suspects = sightings
    .flatMap((sighting) => {
      const suspicion = suspicionOf(each.clue, sighting);
      return suspicion ? [{ sighting, ...suspicion, target: sighting.report.target }] : [];
    })
    .sort(
      (a, b) =>
        b.weight - a.weight ||
        b.target.timeoutSeconds - a.target.timeoutSeconds ||
        compareText(a.target.id, b.target.id),
    );
  const telling = suspects.filter(({ weight }) => weight > 0);
  return (telling.length > 0 ? telling : suspects.slice(0, IDLE_SUSPECTS)).map(
    ({ sighting, weight, reason, target }) => {
      const present = sightingIn(each.now.scene, target);
      const ongoing = isFailing(present?.report.health.status);
      const code = each.clue.subject.type === 'timeout' ? 'handler-timeout' : undefined;
      return {
        ...matchOf(each, sighting),
        kind: 'suspect',
        reasoning: `The text names no target. ${reason}`,
        ongoing,
        findings: sighting.report.findings,
        wayOut: ongoing && present ? wayOut(present.backend, present.report, { code }) : undefined,
        rank: weight,
      };
    },
  );
}

function matchOf(
  { clue, now, judged }: Case,
  { at, backend, report }: Sighting,
): Pick<Match, 'target' | 'quote' | 'at' | 'status' | 'changes'> {
  const { id } = report.target;
  return {
    target: id,
    quote: clue.quote,
    at: at === now.scene.at ? undefined : iso(at),
    status: now.scene.backend(backend.id)?.judgements.get(id)?.health.status,
    changes: changesOf(judged.fold, backend.history, { from: at - DAY, to: at, target: id, limit: CHANGES_SHOWN }),
  };
}

function reasoningOf(
  { clue, now, judged }: Case,
  { at, backend, report, failure }: Sighting,
  basis: Diagnosis['basis'],
): string {
  const when = at === now.scene.at ? 'now' : `at ${utc(at)}`;
  const evidence = evidenceOf(report.target, report.health, backend.state);
  const reasons = {
    confirmed:
      failure && judged === now
        ? `The text gives no time that Hookline saw. This target last failed that way until ${utc(failure.end)}.`
        : `What Hookline sees ${when} agrees with the text.`,
    different: `What Hookline sees ${when} is another fault than the text's. Both are shown.`,
    text: `Only the text shows this fault: Hookline's own evidence ${when} does not reach it. ${evidence}.`,
    unseen: `Hookline's probes would see this fault, and ${when} they do not, so it is over or was brief. ${evidence}.`,
    denial: 'The webhook was reached and gave a well-formed answer.',
  };
  if (!clue.time) return reasons[basis];
  const time = `${utc(clue.time.at)}${clue.time.zoneless ? ', taking it for UTC' : ''}`;
  const unobserved = judged === now && Math.abs(now.at - clue.time.at) > MINUTE;
  return `The text's time is ${time}${unobserved ? ', but with no record of that time at hand it is judged as of now' : ''}. ${reasons[basis]}`;
}

function whyUnmatched(clue: Clue, { meta }: Moment): string {
  if (hidesTargets(meta.denied)) return `Hookline may not list all targets, and sees no ${describeSubject(clue)}.`;
  if (clue.subject.type === 'timeout') return 'No webhook looks able to have held this request up.';
  if (clue.subject.type === 'some-api') return 'The text names no API, and no aggregated API fails.';
  return `${meta.cluster} has no ${describeSubject(clue)}. It has been removed, or the error is from another cluster.`;
}

function headlineOf(matches: Match[], [unmatched]: ExplainView['unmatched']): Headline {
  const [best] = matches;
  if (!best) return { status: 'unknown', text: unmatched?.reason ?? NO_ERROR_FOUND };
  const [cause] = best.findings.filter(({ severity }) => best.kind === 'denial' || severity !== 'advice');
  const others =
    matches.length > 1 ? ` ${count(matches.length - 1, 'more match follows', 'more matches follow')}.` : '';
  const worst = best.ongoing ? (best.status === 'down' ? 'down' : 'degraded') : 'unknown';
  if (best.kind === 'suspect') {
    return {
      status: worst,
      text: cause
        ? `The likeliest cause: ${cause.summary}${others}`
        : 'The text names no target, and none was seen to hang.',
    };
  }
  if (best.kind === 'denial') return { status: best.status ?? 'unknown', text: `${cause?.summary}${others}` };
  if (best.ongoing) return { status: worst, text: `${cause?.summary}${others}` };
  const serves = best.status === 'serving';
  return {
    status: serves ? 'serving' : 'unknown',
    text: `${serves ? 'It serves now. ' : ''}At the time: ${cause?.summary}${others}`,
  };
}
