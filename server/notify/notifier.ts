import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { parseJson } from '@/lib/json';
import { DAY, MINUTE, SECOND } from '@/lib/text';
import { render } from '@/lib/views';
import type { Source } from '@/lib/views/source';
import { log } from '@/server/log';
import type { Settings } from '@/server/settings';
import { describeFileError } from '@/server/system-error';
import { news, Told } from './news';
import { messageOf, post } from './slack';

/** One message a round also keeps within Slack's limit of one a second. */
const ROUND_MS = 3 * SECOND;
const LONGEST_WAIT_MS = 5 * MINUTE;
const OUTBOX = { most: 100, keepMs: DAY };
/** Of the five seconds that stopping may take. */
const LAST_ANSWER_MS = 2 * SECOND;

const State = z.object({ told: Told, outbox: z.array(z.object({ at: z.number(), text: z.string() })) });
type State = z.infer<typeof State>;

type Options = Pick<Settings, 'publicUrl' | 'clusterName'> & { url: string; file: string };

/** Tells a Slack-compatible URL. What it has told and has yet to send is kept in a file, which never holds the URL. */
export class Notifier {
  private readonly state: State;
  private readonly timer = setInterval(() => void this.round(), ROUND_MS);
  private saved = '';
  private cannotSave = false;
  private sending: Promise<void> | undefined;
  private retry = { failures: 0, notBefore: 0 };

  constructor(
    private readonly source: Source,
    private readonly options: Options,
  ) {
    this.state = this.load() ?? { told: { since: source.now(), outages: {}, rollouts: {} }, outbox: [] };
  }

  async round(): Promise<void> {
    try {
      this.gather();
    } catch (error) {
      log.error({ err: error }, 'Hookline failed to work out what to notify.');
    }
    this.save();
    this.sending ??= this.sendNext().finally(() => {
      this.sending = undefined;
    });
    await this.sending;
  }

  /** Waits a little for a message that is on its way, which would otherwise be sent again after a restart. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    await Promise.race([this.sending, sleep(LAST_ANSWER_MS, undefined, { ref: false })]);
  }

  private gather(): void {
    const { source, state, options } = this;
    const items = news(source, state.told);
    if (items.length > 0) {
      const cluster = options.clusterName ?? render(source, 'meta', {}).meta.cluster;
      state.outbox.push({ at: source.now(), text: messageOf(items, cluster, options.publicUrl) });
    }
    const kept = state.outbox.filter(({ at }) => source.now() - at < OUTBOX.keepMs).slice(-OUTBOX.most);
    if (kept.length < state.outbox.length) log.error('A notification that could not be sent was dropped.');
    state.outbox = kept;
  }

  private async sendNext(): Promise<void> {
    const [message] = this.state.outbox;
    if (!message || this.source.now() < this.retry.notBefore) return;
    const failure = await post(this.options.url, message.text);
    if (failure?.retryAfterMs !== undefined) {
      const waitMs = Math.min(LONGEST_WAIT_MS, Math.max(failure.retryAfterMs, SECOND * 2 ** this.retry.failures));
      this.retry = { failures: this.retry.failures + 1, notBefore: this.source.now() + waitMs };
      return log.warn(`A notification will be sent again: ${failure.cause}.`);
    }
    if (failure) log.error(`A notification was dropped: ${failure.cause}. Check the notification URL.`);
    else log.info('A notification was sent.');
    this.retry = { failures: 0, notBefore: 0 };
    this.state.outbox = this.state.outbox.filter((each) => each !== message);
    this.save();
  }

  private load(): State | undefined {
    const { file } = this.options;
    if (!existsSync(file)) return undefined;
    try {
      return State.parse(parseJson(readFileSync(file, 'utf8')));
    } catch {
      return void log.warn(`${file} cannot be read, so an outage that is still going will be told again.`);
    }
  }

  private save(): void {
    const { file } = this.options;
    const text = JSON.stringify(this.state);
    if (text === this.saved) return;
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.new`, text, { mode: 0o600 });
      renameSync(`${file}.new`, file);
      [this.saved, this.cannotSave] = [text, false];
    } catch (error) {
      if (!this.cannotSave)
        log.warn(`A restart may repeat notifications, since ${file} cannot be written: ${describeFileError(error)}.`);
      this.cannotSave = true;
    }
  }
}
