import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { V1NamespaceList } from '@kubernetes/client-node';
import { digest } from '@/server/digest';
import type { Connection } from '@/server/kube/connection';
import { ApiError } from '@/server/kube/errors';

const ANSWER_MS = 2000;

export function dataDirectory(given: string | undefined, env = process.env, platform = process.platform): string {
  if (given !== undefined) return resolve(given);
  const base = platform === 'win32' ? env.LOCALAPPDATA : env.XDG_DATA_HOME;
  const usual = platform === 'darwin' ? 'Library/Application Support' : '.local/share';
  return join(base && isAbsolute(base) ? base : join(homedir(), usual), 'hookline');
}

/**
 * Which file holds a cluster's history. A cluster is known by the UID of kube-system, which cannot be deleted: it is
 * the same through every context and address, and new for a cluster that was made again.
 */
export class Location {
  /** Holds the id of the cluster last met at this address, for a start while the API server is away. */
  private readonly note: string;

  constructor(
    private readonly directory: string,
    private readonly connection: Pick<Connection, 'server' | 'json'>,
  ) {
    this.note = join(directory, 'addresses', digest(connection.server));
  }

  /** The best guess, with no word from the API server. */
  lastKnown(): string | undefined {
    try {
      const id = readFileSync(this.note, 'utf8');
      return /^[0-9a-f]{16}$/.test(id) ? this.pathOf(id) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Undefined if the API server does not answer. */
  async ask(): Promise<string | undefined> {
    try {
      // A list, because that is the right which Hookline needs anyway.
      const { items } = await this.connection.json<V1NamespaceList>(
        '/api/v1/namespaces?fieldSelector=metadata.name%3Dkube-system',
        { timeoutMs: ANSWER_MS },
      );
      const uid = items[0]?.metadata?.uid;
      return uid ? this.pathOf(this.remember(digest(uid))) : this.byAddress();
    } catch (error) {
      return error instanceof ApiError && error.status === 403 ? this.byAddress() : undefined;
    }
  }

  /** For a cluster that does not say which it is. */
  byAddress(): string {
    return this.lastKnown() ?? this.pathOf(this.remember(digest(this.connection.server)));
  }

  private remember(id: string): string {
    try {
      mkdirSync(dirname(this.note), { recursive: true, mode: 0o700 });
      if (this.lastKnown() !== this.pathOf(id)) writeFileSync(this.note, id, { mode: 0o600 });
    } catch {
      // The store meets the same fault, and reports it.
    }
    return id;
  }

  private pathOf(id: string): string {
    return join(this.directory, `history-${id}.db`);
  }
}
