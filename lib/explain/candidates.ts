import { serverName, type Target } from '../model/target';
import type { Clue } from './parse';

function dialled({ url }: Clue, { address }: Target): boolean {
  return url?.host === serverName(address).toLowerCase() && url.port === address.port;
}

/** Whether an error can be about a target, by its name alone. */
export function concerns(clue: Clue, target: Target): boolean {
  const { subject } = clue;
  const { admission, conversion, api } = target;
  switch (subject.type) {
    case 'webhook':
      return admission !== undefined && target.name === subject.name;
    case 'conversion': {
      const kind = conversion?.kind.toLowerCase();
      return conversion?.group === subject.group && [undefined, kind, `${kind}list`].includes(subject.kind);
    }
    case 'api':
      // Without a version the words are "(get pods.GROUP NAME)", and the name has joined the group.
      return subject.version === undefined
        ? api !== undefined && subject.group.startsWith(api.group)
        : api?.group === subject.group && api.version.startsWith(subject.version);
    case 'address':
      return dialled(clue, target);
    case 'some-api':
      return api !== undefined;
    case 'timeout':
      return api === undefined && !target.dormant;
  }
}

/** The targets that an error is about. Where names are shared, all else that it says tells them apart. */
export function candidatesFor(clue: Clue, targets: readonly Target[]): Target[] {
  const quote = clue.quote.replace(/\s/g, '');
  const tests: ((target: Target) => boolean)[] = [
    (target) => dialled(clue, target),
    (target) => target.path.toLowerCase() === clue.url?.path,
    ({ address }) => address.type === 'service' && quote.includes(`service"${address.name}"`),
    ({ api }) => clue.subject.type === 'api' && api?.version === clue.subject.version,
    ({ dormant }) => !dormant,
  ];
  return tests.reduce(
    (left, test) => (left.some(test) ? left.filter(test) : left),
    targets.filter((target) => concerns(clue, target)),
  );
}

export function describeSubject({ subject, url }: Clue): string {
  if (subject.type === 'webhook') return `webhook named ${subject.name}`;
  if (subject.type === 'conversion') return `conversion webhook for that kind of ${subject.group}`;
  if (subject.type === 'api') return `aggregated API ${subject.group}${subject.version ? `/${subject.version}` : ''}`;
  if (subject.type === 'address') return `webhook at ${url?.host}`;
  return subject.type === 'some-api' ? 'aggregated API' : 'webhook';
}
