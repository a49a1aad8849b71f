import { stuckOn } from '../../match/casualties';
import { list } from '../../text';
import { kubectl, type SetupRule } from '../rule';

const MAX_QUOTED = 500;

export const namespaceStuck: SetupRule = (backend, target) => {
  const stuck = stuckOn(target, backend.cluster);
  const [first] = stuck;
  if (!first) return [];
  const subject =
    stuck.length === 1 ? `The namespace ${first.name}` : `The namespaces ${list(stuck.map(({ name }) => name))}`;
  const denies = first.reason.includes(`admission webhook "${target.name}" denied`);
  return [
    {
      code: 'namespace-stuck',
      severity: 'warning',
      step: 'apiserver',
      summary: `${subject} cannot finish terminating because of ${target.name}.`,
      observed: `${first.name}: ${first.reason.slice(0, MAX_QUOTED)}`,
      consequence: target.api
        ? 'No namespace can be deleted while any API fails discovery.'
        : 'It stays Terminating, and its name cannot be used again.',
      fix: {
        text: `${denies ? 'Let its policy allow the deletion' : `Mend ${target.name}`}, and the deletion finishes by itself. Do not strip the namespace's finalizer: its objects would be left behind.`,
        command: kubectl(backend, 'describe', 'namespace', first.name),
      },
    },
  ];
};
