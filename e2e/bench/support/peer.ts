import { spawn } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Backend, eventually, freePort, type Sandbox, statePath } from '@/e2e/lab';

/** Prometheus scraping blackbox_exporter for each address every second, with a verified TLS handshake. */
export async function startPeer(sandbox: Sandbox, backend: Backend, addresses: string[]) {
  const folder = mkdtempSync(statePath('peer-'));
  const write = (name: string, content: string | object): string => {
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
    return join(folder, name);
  };
  const [exporter, prometheus] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
  const tls_config = { ca_file: write('ca.pem', backend.material.caBundlePem), server_name: backend.serverName };
  const modules = { tls: { prober: 'tcp', tcp: { tls: true, preferred_ip_protocol: 'ip4', tls_config } } };
  const job = {
    job_name: 'webhooks',
    metrics_path: '/probe',
    params: { module: ['tls'] },
    file_sd_configs: [{ files: [write('targets.json', [{ targets: addresses }])] }],
    relabel_configs: [
      { source_labels: ['__address__'], target_label: '__param_target' },
      { source_labels: ['__address__'], target_label: 'instance' },
      { target_label: '__address__', replacement: exporter },
    ],
  };
  const run = (program: string, address: string, config: object, ...flags: string[]): number | undefined => {
    const args = [`--config.file=${write(`${program}.yml`, config)}`, `--web.listen-address=${address}`, ...flags];
    const child = spawn(join(process.env.PEER_BIN ?? '', program), args, { stdio: 'ignore' });
    sandbox.defer(() => child.kill('SIGKILL'));
    return child.pid;
  };
  const pids = [
    run('prometheus-blackbox-exporter', exporter, { modules }),
    run(
      'prometheus',
      prometheus,
      { global: { scrape_interval: '1s' }, scrape_configs: [job] },
      `--storage.tsdb.path=${folder}/data`,
    ),
  ];

  async function query(expression: string) {
    const response = await fetch(`http://${prometheus}/api/v1/query?${new URLSearchParams({ query: expression })}`);
    return (await response.json()).data.result as { value: [number, string]; values: [number, string][] }[];
  }
  const passing = async (): Promise<number> => Number((await query('sum(probe_success)'))[0]?.value[1]);
  await eventually(async () => (await passing()) === addresses.length);
  return { pids, query, passing };
}
