'use client';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { type ReactNode, useId } from 'react';
import { Operation } from '@/lib/match/request';
import { capitalize, count } from '@/lib/text';
import type { RequestView } from '@/lib/wire/reach';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { Segmented } from '../ui/button';
import { Headline } from '../ui/headline';
import { Card, Fold, Section } from '../ui/section';
import { Empty, Loaded, Loading } from '../ui/states';
import { Calls } from './calls';

const text = parseAsString.withDefault('');
const QUESTION = {
  operation: parseAsStringLiteral(Operation.options).withDefault('CREATE'),
  resource: text,
  namespace: text,
  labels: text,
  user: text,
};
const OPERATIONS = Operation.options.map((value) => ({ value, label: capitalize(value.toLowerCase()) }));

interface FieldProps {
  label: string;
  value: string;
  placeholder: string;
  suggestions?: string[];
  disabled?: boolean;
  onChange(value: string): void;
}

function Field({ label, suggestions = [], onChange, ...input }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-1 basis-44 flex-col gap-1">
      <label htmlFor={id} className="font-medium text-muted text-xs">
        {label}
      </label>
      <input
        {...input}
        id={id}
        list={`${id}-list`}
        spellCheck={false}
        autoComplete="off"
        onChange={(event) => onChange(event.target.value)}
        className="field w-full disabled:opacity-50"
      />
      <datalist id={`${id}-list`}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </div>
  );
}

function waitOf({ worstWaitSeconds, deadlineSeconds }: RequestView): string {
  if (worstWaitSeconds === 0) return '';
  const wait = `If each takes its whole timeout, the request waits ${worstWaitSeconds} s`;
  return worstWaitSeconds > deadlineSeconds ? `${wait}, past the API server's deadline of ${deadlineSeconds} s` : wait;
}

function Answer({ calls, skipped }: RequestView): ReactNode {
  return (
    <>
      <Section title="Calls" note="Mutating webhooks run in turn, then validating ones all at once" flush>
        {calls.length > 0 ? <Calls label="Calls" calls={calls} /> : <Empty title="No calls to show" />}
      </Section>
      {skipped.total > 0 && (
        <Fold
          summary={`${count(skipped.total, 'webhook')} with a matching rule that a selector or a condition leaves out`}
        >
          <Card>
            <Calls label="Left out" calls={skipped.first} />
          </Card>
        </Fold>
      )}
    </>
  );
}

export function RequestPage(): ReactNode {
  const [question, ask] = useQueryStates(QUESTION);
  const { operation, resource, namespace, labels, user } = question;
  const given = (value: string): string | undefined => value.trim() || undefined;
  const view = useView('request', {
    operation,
    resource: given(resource),
    namespace: given(namespace),
    labels: given(labels),
    user: given(user),
  });
  const { data, error } = view;
  // Labels that are half typed are refused, and the form must stay where it is meanwhile.
  const refused = error?.status === 400;
  return (
    <>
      <Tab title="Request" />
      {data && <Headline {...data.headline}>{waitOf(data)}</Headline>}
      {!data && <Headline status="unknown" text={refused ? error.message : 'Which webhooks does a request call?'} />}
      <Card className="flex flex-wrap items-end gap-3 p-4">
        <Segmented
          label="Operation"
          value={operation}
          options={OPERATIONS}
          onChange={(operation) => ask({ operation })}
        />
        <Field
          label="Resource"
          value={resource}
          placeholder="pods"
          suggestions={data?.suggestions.resources}
          onChange={(resource) => ask({ resource })}
        />
        <Field
          label="Namespace"
          value={namespace}
          placeholder="default"
          suggestions={data?.suggestions.namespaces}
          disabled={data?.namespaced === false}
          onChange={(namespace) => ask({ namespace })}
        />
        <Field
          label="The object's labels, if known"
          value={labels}
          placeholder="app=web,tier=front"
          onChange={(labels) => ask({ labels })}
        />
        <Field label="User, if known" value={user} placeholder="any" onChange={(user) => ask({ user })} />
      </Card>
      {!refused && (
        <Loaded view={view} fallback={<Loading />}>
          {(reply) => <Answer {...reply} />}
        </Loaded>
      )}
    </>
  );
}
