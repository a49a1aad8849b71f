import { Validator } from '@seriousme/openapi-schema-validator';
import { Ajv2020 } from 'ajv/dist/2020';
import { eventually, serveHookline } from '@/e2e/lab';
import { expect, test } from '@/e2e/lab/vitest';
import type { RolloutsView } from '@/lib/wire/rollout';
import { routes, send } from './testing/client';

interface Operation {
  parameters?: { name: string; required: boolean }[];
  responses: Record<string, { $ref?: string; content?: Record<string, { schema: object }> }>;
}

interface Document extends Record<string, unknown> {
  paths: Record<string, Record<string, Operation>>;
  components: { responses: Operation['responses'] };
}

test('the OpenAPI document is valid, has every route, and describes the real replies', async ({ sandbox }) => {
  const hookline = await serveHookline();
  sandbox.defer(() => hookline.stop());
  const document = await hookline.json<Document>('/api/v1/openapi.json');
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  expect(Object.keys(document.paths)).toEqual(expect.arrayContaining(routes('route.ts')));

  const [target] = await Promise.all([
    sandbox.target('validating', await sandbox.pods()),
    sandbox.target('apiservice', await sandbox.local('broken', { behaviour: { transport: 'closed' } })),
  ]);
  const rollout = await eventually(async () => {
    const { rollouts } = await hookline.json<RolloutsView>('/api/v1/rollouts');
    return rollouts.find(({ namespace, name }) => namespace === sandbox.namespace && name === 'webhook') ?? false;
  });
  const values: Record<string, string> = {
    backend: rollout.backend,
    id: rollout.id,
    target: target.id,
    text: target.id,
  };
  const ajv = new Ajv2020({ validateFormats: false });

  async function statusOf(method: string, url: string, body?: object) {
    const headers = { 'content-type': 'application/json' };
    const reply = await send(hookline.url, url, { method, headers, body: JSON.stringify(body) });
    const stated = document.paths[url.replace(/\?.*/, '')]?.[method]?.responses[String(reply.status)];
    const type = reply.headers['content-type']?.split(';')[0] ?? '';
    const schema = (stated?.$ref ? document.components.responses.Problem : stated)?.content?.[type]?.schema;
    expect(schema, `${url} gave ${reply.status} ${type}`).toBeDefined();
    if (type === 'application/json')
      expect(ajv.validate(schema ?? {}, JSON.parse(reply.body)), `${url}: ${ajv.errorsText()}`).toBe(true);
    return reply.status;
  }

  for (const [path, { get }] of Object.entries(document.paths)) {
    if (!get) continue;
    const wanted = get.parameters?.filter(({ name, required }) => required || name === 'target') ?? [];
    const query = new URLSearchParams(wanted.map(({ name }) => [name, values[name] ?? '']));
    expect(await statusOf('get', `${path}?${query}`), path).toBe(200);
  }
  expect(await statusOf('get', '/api/v1/targets?at=never')).toBe(400);
  expect(await statusOf('get', '/api/v1/rollout?id=none')).toBe(404);
  expect(await statusOf('post', '/api/v1/review', { target: target.id })).toBe(202);
  expect(await statusOf('post', '/api/v1/review', { target: 'none' })).toBe(409);
});
