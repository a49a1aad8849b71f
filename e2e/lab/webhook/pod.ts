// The program in a lab pod: the webhook server, and beside it a plain port for health and control.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Behaviour } from './behaviour';
import { WebhookServer } from './server';

const { POD_NAME = '', PORT, CONTROL_PORT, BACKEND = '', BEHAVIOUR = '{}' } = process.env;

function serverOn(port: number, backend: string, behaviour: Behaviour): WebhookServer {
  const recordFile = `/records/${backend}.jsonl`;
  return new WebhookServer({ name: POD_NAME, address: '0.0.0.0', port, recordFile }, behaviour);
}

const server = serverOn(Number(PORT), BACKEND, JSON.parse(BEHAVIOUR));

process.on('SIGTERM', () => server.terminate().then(() => process.exit(0)));
await server.start();

createServer(async (request, response) => {
  if (request.url === '/crash') process.exit(1);
  else if (request.url === '/set') await server.set(JSON.parse(await text(request)));
  else if (request.url === '/open')
    await serverOn(...(JSON.parse(await text(request)) as Parameters<typeof serverOn>)).start();
  else if (request.url?.split('?')[0] === '/readyz') response.statusCode = server.ready ? 200 : 503;
  else if (request.url !== '/healthz' && request.url !== '/metrics') response.statusCode = 404;
  response.end();
}).listen(Number(CONTROL_PORT), '0.0.0.0');
