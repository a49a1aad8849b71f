import { z } from 'zod';
import { IncidentQuery, Problem, ReviewRequest, VIEWS } from '@/lib/wire/views';
import { version } from '@/package.json';
import { LIMITS } from './limits';

type Json = Record<string, unknown>;

/** A reply's schema is given as an input's too, which leaves its objects open to fields that later versions add. */
function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    // Beside its format, a time's pattern says nothing more, at great length.
    override: ({ jsonSchema }) => void (jsonSchema.format && delete jsonSchema.pattern),
  });
  return rest;
}

function parametersOf(query: z.ZodType): Json[] {
  const { properties = {}, required = [] } = schemaOf(query);
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
}

const json = (schema: z.ZodType): Json => ({ 'application/json': { schema: schemaOf(schema) } });
const text = (description: string, type = 'text/plain'): Json => ({
  description,
  content: { [type]: { schema: { type: 'string' } } },
});
const problem = (description: string): Json => ({ $ref: '#/components/responses/Problem', description });

function operation(operationId: string, summary: string, responses: Json, rest: Json = {}): Json {
  const refusals = {
    401: problem('There is no token, or the API server does not accept it'),
    403: problem("The token's owner lacks the right, or the Host or the origin is foreign"),
    429: problem('Too many sign-ins have failed'),
    503: problem('The token cannot be reviewed, or too many streams are open'),
  };
  return { operationId, summary, ...rest, responses: { ...refusals, ...responses } };
}

function openOperation(operationId: string, summary: string, responses: Json, rest: Json = {}): Json {
  return { operationId, summary, security: [], ...rest, responses };
}

function viewPaths(): Json {
  const paths = Object.entries(VIEWS).map(([name, { about, query, reply }]) => {
    const responses = {
      200: { description: about, content: json(reply) },
      400: problem('A parameter is wrong'),
      404: problem('What it names is not there'),
      422: problem('The range holds too much'),
    };
    return [`/api/v1/${name}`, { get: operation(name, about, responses, { parameters: parametersOf(query) }) }];
  });
  return Object.fromEntries(paths);
}

function otherPaths(): Json {
  const StreamQuery = z.object({
    view: z.array(z.string()).max(LIMITS.viewsPerStream).optional().describe('NAME or NAME?QUERY; overview by default'),
  });
  const events = "Each event's data is JSON: {view, reply}, or {view, status, error}";
  const SignInForm = z.object({ token: z.string(), next: z.string().optional(), stay: z.string().optional() });
  const form = { 'application/x-www-form-urlencoded': { schema: schemaOf(SignInForm) } };
  return {
    '/api/v1/stream': {
      get: operation(
        'stream',
        'Follow views as server-sent events',
        { 200: text(events, 'text/event-stream'), 400: problem('Too many views') },
        { parameters: parametersOf(StreamQuery) },
      ),
    },
    '/api/v1/recording': {
      get: operation(
        'recording',
        'A rollout, or else a range, as a file for `hookline replay`. The last hour by default',
        {
          200: text('Gzipped JSON Lines', 'application/gzip'),
          400: problem('A parameter is wrong'),
          404: problem('What it names is not there'),
          422: problem('The range holds too much'),
        },
        { parameters: parametersOf(IncidentQuery) },
      ),
    },
    '/api/v1/review': {
      post: operation(
        'review',
        "Send one dry-run review to each of a target's pods",
        {
          202: { description: 'The answers will show in the views', content: json(z.object({})) },
          400: problem('The body is wrong'),
          409: problem('This target cannot be reviewed'),
          413: problem('The body is too large'),
          415: problem('The body is not JSON'),
        },
        { requestBody: { required: true, content: json(ReviewRequest) } },
      ),
    },
    '/api/v1/openapi.json': {
      get: operation('openApi', 'This document', { 200: { description: 'OpenAPI 3.1', content: json(z.object({})) } }),
    },
    '/metrics': { get: operation('metrics', 'Metrics for Prometheus', { 200: text("Prometheus' text format") }) },
    '/healthz': { get: openOperation('healthz', 'Whether the process lives', { 200: text('It does') }) },
    '/readyz': {
      get: openOperation('readyz', 'Whether the first sync is done', { 200: text('It is'), 503: text('Not yet') }),
    },
    '/sign-in': {
      post: operation(
        'signIn',
        'Exchange a token for a cookie',
        { 303: { description: 'Signed in' } },
        { security: [], requestBody: { required: true, content: form } },
      ),
    },
    '/sign-out': { post: openOperation('signOut', "End a cookie's session", { 303: { description: 'Signed out' } }) },
  };
}

export function openApiDocument(): Json {
  return {
    openapi: '3.1.0',
    info: { title: 'Hookline', version, description: 'A listener on loopback needs no token.' },
    security: [{ bearer: [] }, { cookie: [] }],
    paths: { ...viewPaths(), ...otherPaths() },
    components: {
      responses: { Problem: { description: 'What went wrong, in a sentence', content: json(Problem) } },
      securitySchemes: {
        bearer: {
          type: 'http',
          scheme: 'bearer',
          description: 'A Kubernetes token whose owner may get dashboards in the API group hookline.dev',
        },
        cookie: { type: 'apiKey', in: 'cookie', name: 'hookline-session' },
      },
    },
  };
}
