import type { Endpoint, Service, Sight } from '../model/facts';
import { hostAndPort } from '../model/target';
import type { Container, Pod, PortReference } from '../model/workload';

export interface Slice {
  ports: { name: string; port: number }[];
  endpoints: {
    address: string;
    ready: boolean;
    /** Terminating, and still Ready. */
    draining: boolean;
    pod?: { key: string; namespace: string; name: string };
  }[];
}

/** The number that a Service's targetPort or a probe's port means in one pod. */
export function resolvePort(port: PortReference | undefined, containers: Container[]): number | undefined {
  if (typeof port !== 'string') return port;
  return containers.flatMap(({ ports }) => ports).find(({ name }) => name === port)?.port;
}

/**
 * Every address of one Service port, by pod key or by address. Slices say what is in rotation. Pods that they do not
 * list are added, so that one is probed before it enters and after it has left.
 */
export function resolveEndpoints(
  address: { namespace: string; port: number },
  service: Service,
  slices: Slice[],
  pods: ReadonlyMap<string, Pod>,
  routing: Sight['routing'],
): Map<string, Endpoint> {
  const endpoints = new Map<string, Endpoint>();
  if (service.externalName) {
    const endpoint = { host: service.externalName, port: address.port, inRotation: true };
    return endpoints.set(hostAndPort(endpoint.host, endpoint.port), endpoint);
  }
  const servicePort = service.ports.find(({ port }) => port === address.port);
  if (!servicePort) return endpoints;

  // Service and slice ports join by name (apiserver util/proxy/proxy.go).
  const listed = slices.flatMap((slice) => {
    const port = slice.ports.find(({ name }) => name === servicePort.name)?.port;
    return port === undefined ? [] : slice.endpoints.map((endpoint) => ({ ...endpoint, port }));
  });
  // The API server dials the primary cluster IP, and kube-proxy keeps to its family. Or it picks any ready endpoint.
  const primary = service.clusterIp === 'None' ? undefined : service.clusterIp;
  const inFamily = (ip: string): boolean => !primary || ip.includes(':') === primary.includes(':');
  const foreign = listed.some(({ ready }) => ready) && !listed.some((each) => inFamily(each.address));
  const viaProxy = routing === 'service' || (routing === 'unknown' && !foreign);
  const routable = (ip: string): boolean => !viaProxy || inFamily(ip);
  // With nothing ready, kube-proxy falls back on pods that are draining (proxy/topology.go).
  const drains = viaProxy && !listed.some((endpoint) => endpoint.ready && routable(endpoint.address));
  const doubt = drains ? 'terminating' : foreign ? 'other-family' : undefined;

  for (const { address: host, port, ready, draining, pod } of listed) {
    const key = pod?.key ?? hostAndPort(host, port);
    const inRotation = routable(host) && (drains ? draining : ready);
    const known = endpoints.get(key);
    // An endpoint can stand in two slices, while it moves or once for each family.
    if (known && (known.inRotation || !routable(host))) continue;
    const contingent = inRotation && routing === 'unknown' ? doubt : undefined;
    endpoints.set(key, {
      host,
      port,
      inRotation,
      contingent,
      pod: pod && { namespace: pod.namespace, name: pod.name },
    });
  }
  for (const [key, pod] of pods) {
    const host = pod.ips.find(routable);
    const port = resolvePort(servicePort.targetPort, pod.containers);
    if (endpoints.has(key) || !host || port === undefined) continue;
    endpoints.set(key, { host, port, inRotation: false, pod: { namespace: address.namespace, name: pod.name } });
  }
  return endpoints;
}
