import { iso } from '@/lib/text';
import { plain } from '@/server/printable';

const ERASE_LINE = '\r\x1b[2K';

interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

/** Says what a command is waiting for: on a terminal in one line that is redrawn, in a log in a line for each change. */
export class Progress {
  private readonly startedAt = Date.now();
  private readonly screen: Screen;
  private standing = '';
  private drawn = '';
  private shared = false;

  constructor(screen: Screen = process.stderr) {
    this.screen = screen;
  }

  /** While another program writes to the terminal, a redrawn line would erase its output. */
  share(shared: boolean): void {
    this.clear();
    this.shared = shared;
  }

  note(text: string): void {
    this.clear();
    this.screen.write(`${iso(Date.now()).slice(11)} ${plain(text).replaceAll('\n', ' ')}\n`);
  }

  show(text: string): void {
    const changed = text !== this.standing;
    this.standing = text;
    if (!this.screen.isTTY || this.shared || process.env.TERM === 'dumb') {
      if (changed) this.note(text);
      return;
    }
    const line = `${Math.floor((Date.now() - this.startedAt) / 1000)} s  ${plain(text).replaceAll('\n', ' ')}`;
    if (line !== this.drawn) this.screen.write(ERASE_LINE + line.slice(0, (this.screen.columns || 80) - 1));
    this.drawn = line;
  }

  clear(): void {
    if (this.drawn) this.screen.write(ERASE_LINE);
    this.drawn = '';
  }
}
