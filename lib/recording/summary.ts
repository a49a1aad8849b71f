import { compareText, sum } from '../collections';
import { lengthOf } from '../fold/series';
import type { Finding } from '../model/finding';
import { KIND } from '../rollout/kinds';
import { capitalize, count, duration, iso, utc } from '../text';
import { timelineOf } from '../timeline/timeline';
import type { Moment } from '../views/moment';
import type { Source } from '../views/source';
import type { Disruption, Rollout } from '../wire/rollout';
import type { Lane, Timeline } from '../wire/timeline';
import type { ViewQuery, ViewReply } from '../wire/views';
import { type Incident, incidentOf } from './incident';
import { code, codeBlock, prose } from './markdown';

/** For each list. A postmortem wants the outline, and the recording has the rest. */
const MOST_ITEMS = 50;

const stamp = (time: string): string => time.slice(0, -1).replace('T', ' ');
const field = (name: string, value: string): string => `- **${name}:** ${value}`;

function section(title: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const shown = items.length > MOST_ITEMS ? [...items.slice(0, MOST_ITEMS), 'More are left out here.'] : items;
  return [`## ${title}`, shown.map((item) => `- ${item}`).join('\n')];
}

function findingBlocks({ code: name, summary, observed, consequence, fix }: Finding): string[] {
  const fields = { What: summary, Observed: observed, Consequence: consequence, Fix: fix.text };
  return [
    `## Finding: ${code(name)}`,
    Object.entries(fields)
      .map(([label, text]) => field(label, prose(text)))
      .join('\n'),
    ...(fix.command ? [codeBlock(fix.command, 'sh')] : []),
  ];
}

function eventsOf({ availability, markers }: Timeline): string[] {
  const statuses = availability.flatMap(({ start, end, status, detail }, index) => {
    const length = duration(Date.parse(end) - Date.parse(start));
    const next = availability[index + 1];
    return [
      {
        at: start,
        text: `**${capitalize(status)}**${next ? ` for ${length}` : ''}${detail ? `: ${prose(detail)}` : ''}`,
      },
      ...(next && next.start !== end ? [{ at: end, text: '**Not observed**' }] : []),
    ];
  });
  const changes = markers.map(({ at, text, reported }) => ({
    at,
    text: prose(reported ? `${text} (reported)` : text),
  }));
  return [...statuses, ...changes]
    .sort((a, b) => compareText(a.at, b.at))
    .map(({ at, text }) => `${stamp(at)} ${text}`);
}

function startupOf({ name, startup: { toReadyMs, toServingMs } }: Lane): string[] {
  if (toServingMs === undefined) return [];
  const ready = toReadyMs === undefined ? 'not Ready' : `Ready after ${duration(toReadyMs)}`;
  return [`Pod ${code(name)}: ${ready}, serving after ${duration(toServingMs)}`];
}

function disruptionOf({ start, end, kind, target, status, durationMs, slackMs, detail }: Disruption): string {
  const length = `${duration(durationMs)}${slackMs > 0 ? ` (±${duration(slackMs)})` : ''}${end ? '' : ' so far'}`;
  return `${stamp(start)} **${capitalize(kind)}:** ${code(target)} ${status} for ${length}: ${prose(detail)}`;
}

function titleOf({ kind, name }: Rollout): string {
  return `${KIND[kind]} of ${code(name)}`;
}

function rolloutFields(rollout: Rollout): string[] {
  const { sentence, start, end, backend, workloads, evidence } = rollout;
  return [
    field('Verdict', prose(sentence)),
    field('When', `${stamp(start)} to ${end ? stamp(end) : 'now (still running)'} UTC`),
    field('Backend', [backend, ...workloads].map(code).join(', ')),
    field('Evidence', prose(evidence)),
  ];
}

/** An empty list of disruptions means little unless it says how much was seen. */
function rangeFields({ from, to, backends }: Incident, source: Source, disruptions: Disruption[]): string[] {
  const times = source.statusTimes(from, to).filter(({ backend }) => !backends || backends.includes(backend));
  const known = times.filter(({ status }) => status !== 'unknown');
  const targets = new Set(times.map(({ target }) => target)).size;
  const share =
    targets === 0 ? 0 : sum(known, ({ ms }) => ms) / targets / Math.max(1, lengthOf({ start: from, end: to }));
  const seen = disruptions.length > MOST_ITEMS ? `more than ${MOST_ITEMS}` : disruptions.length || 'none';
  return [
    field('When', `${stamp(iso(from))} to ${stamp(iso(to))} UTC`),
    field('Disruptions seen', String(seen)),
    field('Observed', `${count(targets, 'target')}, with a known status for ${Math.floor(100 * share)}% of the time`),
  ];
}

export function summaryView(moment: Moment, query: ViewQuery<'summary'>, source: Source): ViewReply<'summary'> {
  const { meta } = moment;
  const incident = incidentOf(moment, query, source);
  const { from, to, rollout, backends: [backend] = [] } = incident;
  const selection = { from, to, now: to, backend, limit: MOST_ITEMS + 1 };
  const disruptions = source.disruptions(selection);
  const rollouts = rollout ? [] : source.rollouts(selection);
  const fold = backend === undefined ? undefined : source.fold(from, to, backend);
  const history = fold?.backends.get(backend ?? '');
  const timeline = fold && history && timelineOf(fold, history, { from, to, now: to });
  const cluster = `${code(meta.cluster)}${meta.version ? `, Kubernetes ${prose(meta.version)}` : ''}`;

  const blocks = [
    `# ${rollout ? titleOf(rollout) : backend ? code(backend) : 'Webhooks'}, ${utc(rollout ? Date.parse(rollout.start) : from)}`,
    [
      ...(rollout ? rolloutFields(rollout) : rangeFields(incident, source, disruptions)),
      field('Cluster', cluster),
    ].join('\n'),
    ...(rollout?.findings ?? []).filter(({ severity }) => severity !== 'advice').flatMap(findingBlocks),
    ...section('Disruptions, newest first (UTC)', disruptions.map(disruptionOf)),
    ...section(
      'Rollouts, newest first (UTC)',
      rollouts.map((each) => `${stamp(each.start)} ${titleOf(each)}. ${prose(each.sentence)}`),
    ),
    ...section('Timeline (UTC)', timeline ? eventsOf(timeline) : []),
    ...section('Startup, from the creation of each pod', timeline?.lanes.flatMap(startupOf) ?? []),
  ];
  return { meta, markdown: `${blocks.join('\n\n')}\n` };
}
