import { execFileSync } from 'node:child_process';

/** What differs between labs, known before any test is declared. */
export const CONTROL_PLANE = {
  minor: Number(/v1\.(\d+)/.exec(execFileSync('kube-apiserver', ['--version'], { encoding: 'utf8' }))?.[1]),
  routesToEndpoints: /--enable-aggregator-routing(=true)?( |$)/.test(process.env.APISERVER_FLAGS ?? ''),
};
