// The program in a lab pod: the webhook server, and beside it a plain port for health and control.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { WebhookServer } from './server';

const { POD_NAME = '', PORT, CONTROL_PORT, RECORD_FILE = '', BEHAVIOUR = '{}' } = process.env;
const place = { name: POD_NAME, address: '0.0.0.0', port: Number(PORT), recordFile: RECORD_FILE };
const server = new WebhookServer(place, JSON.parse(BEHAVIOUR));

process.on('SIGTERM', () => server.terminate().then(() => process.exit(0)));
await server.start();

createServer(async (request, response) => {
  if (request.url === '/crash') process.exit(1);
  else if (request.url === '/set') await server.set(JSON.parse(await text(request)));
  else if (request.url === '/readyz') response.statusCode = server.ready ? 200 : 503;
  else if (request.url !== '/healthz' && request.url !== '/metrics') response.statusCode = 404;
  response.end();
}).listen(Number(CONTROL_PORT), '0.0.0.0');
