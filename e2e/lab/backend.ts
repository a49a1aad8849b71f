import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { direct, type Material } from '@/server/certs/testing/pki';
import type { Manifest } from './api';
import { statePath } from './cluster';
import type { Behaviour, Identity, RecordEntry } from './webhook/behaviour';

export interface BackendOptions {
  behaviour?: Behaviour;
  /** The served chain and the bundle, for the name that the API server verifies. Valid by default. */
  certificate?: (serverName: string) => Material;
}

export interface ServiceOptions {
  /** Laid over the Service's spec. `false` leaves the Service out. */
  service?: Record<string, unknown> | false;
}

export function identityOf({ certPem, keyPem }: Material): Identity {
  return { cert: certPem, key: keyPem };
}

/** What a target calls: a Service or a URL, with the lab's webhook server behind it. */
export class Backend {
  readonly material: Material;
  readonly serverName: string;

  constructor(
    readonly namespace: string,
    readonly name: string,
    { certificate = direct() }: BackendOptions = {},
    readonly url?: string,
  ) {
    this.serverName = url ? new URL(url).hostname.replace(/^\[|\]$/g, '') : `${name}.${namespace}.svc`;
    this.material = certificate(this.serverName);
    mkdirSync(this.recordFolder, { recursive: true });
  }

  /** The API group of its CRD or APIService. */
  get group(): string {
    return `${this.name}.${this.namespace}.lab.test`;
  }

  get recordFolder(): string {
    return statePath('records', this.namespace);
  }

  get recordFile(): string {
    return `${this.recordFolder}/${this.name}.jsonl`;
  }

  /** What its servers say that they did and received, oldest first. It outlives them. */
  record(event?: RecordEntry['event']): RecordEntry[] {
    const lines = existsSync(this.recordFile) ? readFileSync(this.recordFile, 'utf8').split('\n').slice(0, -1) : [];
    const entries: RecordEntry[] = lines.map((line) => JSON.parse(line));
    return entries.filter((entry) => !event || entry.event === event);
  }

  complete(...behaviours: (Behaviour | undefined)[]): Behaviour {
    return Object.assign({ identity: identityOf(this.material), group: this.group }, ...behaviours);
  }

  serviceManifest(spec: object = {}): Manifest {
    return {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: this.name, namespace: this.namespace },
      spec: { ports: [{ name: 'https', port: 443, targetPort: 9443 }], ...spec },
    };
  }
}
