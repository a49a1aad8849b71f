import { z } from 'zod';
import { readManifests } from '@/server/manifests/read';
import { UserError } from '@/server/user-error';

/** The API server's own limit on a request's body. */
const MAX_BYTES = 3 * 2 ** 20;
/** What `kubectl get -o yaml` adds, and a write must not carry. */
const SERVER_FIELDS = ['resourceVersion', 'uid', 'creationTimestamp', 'generation', 'managedFields', 'selfLink'];

/** One step of a URL's path. */
const Name = z
  .string('must be text')
  .regex(/^(?!\.\.?$)[^/%]*$/, 'must not be "." or "..", or hold "/" or "%"')
  .nullish();
const Named = z.looseObject({
  metadata: z.looseObject({ name: Name, generateName: Name, namespace: Name }, 'is missing, or is not a mapping'),
});

/** The user's object, as a client would write it. */
export interface Sample {
  apiVersion: string;
  kind: string;
  name?: string;
  namespace?: string;
  object: Record<string, unknown>;
}

export async function readSample(path: string): Promise<Sample> {
  let sample: Sample | undefined;
  for await (const { file, line, object, lineOf } of readManifests([path])) {
    const refuse = (problem: string, at = line): UserError => new UserError(`${file}:${at}: ${problem}.`);
    if (sample) throw refuse('a sample is one object, and this is a second');
    if (object.kind.toLowerCase() === 'secret')
      throw refuse('Hookline handles no Secrets. Use another kind as a sample');
    const { data, error } = Named.safeParse(object);
    const [issue] = error?.issues ?? [];
    if (!data) throw refuse(`${issue?.path.join('.')} ${issue?.message}`, lineOf(issue?.path ?? []));
    const { name, generateName, namespace } = data.metadata;
    if (!name && !generateName) throw refuse('the sample needs metadata.name or metadata.generateName');
    if (Buffer.byteLength(JSON.stringify(object)) > MAX_BYTES)
      throw refuse('the API server takes no object over 3 MiB');
    const metadata = Object.entries(data.metadata).filter(([field]) => !SERVER_FIELDS.includes(field));
    sample = {
      apiVersion: object.apiVersion,
      kind: object.kind,
      name: name || undefined,
      namespace: namespace || undefined,
      object: { ...object, metadata: Object.fromEntries(metadata) },
    };
  }
  if (!sample) throw new UserError(`The sample ${path} holds no Kubernetes object.`);
  return sample;
}
