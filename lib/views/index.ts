import { summaryView } from '../recording/summary';
import type { ViewName, ViewQuery, ViewReply } from '../wire/views';
import { backendView, timelineView } from './backend';
import { certificatesView } from './certificates';
import { discoveryView } from './discovery';
import { explainView } from './explain';
import { availabilityView, historyView } from './history';
import { type Moment, momentOf } from './moment';
import { overviewView, targetsView } from './overview';
import { reachView } from './reach';
import { requestView } from './request';
import { disruptionsView, rolloutsView, rolloutView, wallView } from './rollouts';
import type { Source } from './source';
import { triageView } from './triage';

type Renderers = { [Name in ViewName]: (moment: Moment, query: ViewQuery<Name>, source: Source) => ViewReply<Name> };

const RENDERERS: Renderers = {
  meta: ({ meta }) => ({ meta }),
  overview: overviewView,
  targets: targetsView,
  backend: backendView,
  timeline: timelineView,
  reach: reachView,
  request: requestView,
  certificates: certificatesView,
  discovery: discoveryView,
  disruptions: disruptionsView,
  rollouts: rolloutsView,
  rollout: rolloutView,
  explain: explainView,
  triage: triageView,
  wall: wallView,
  history: historyView,
  availability: availabilityView,
  summary: summaryView,
};

/** Pages, commands and tests all read through here. Throws NotFound. */
export function render<Name extends ViewName>(source: Source, name: Name, query: ViewQuery<Name>): ViewReply<Name> {
  return RENDERERS[name](momentOf(source, query), query, source);
}
