import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SILENCE_MS, ViewStream } from './view-stream';

let sources = [];
let delivered = [];
let stream: ViewStream;

class Source {
  closed = false;
  constructor(readonly url) {
    sources.push(this);
  }
  close() {
    this.closed = true;
  }
}

const open = () => sources.filter((source) => !source.closed);
const followed = () => open().map(({ url }) => new URLSearchParams(url.split('?')[1]).getAll('view'));
const send = () => open()[0].onmessage({ data: '{"view":"overview","reply":1}' });
function hide(hidden) {
  Object.assign(document, { hidden }).dispatchEvent(new Event('visibilitychange'));
}

beforeEach(() => {
  sources = [];
  delivered = [];
  vi.useFakeTimers();
  vi.stubGlobal('EventSource', Source);
  vi.stubGlobal('document', new EventTarget());
  stream = new ViewStream((event) => delivered.push(event));
  stream.follow('overview');
  vi.advanceTimersByTime(0);
});

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test('one connection carries each followed view once', () => {
  const leave = [stream.follow('overview'), stream.follow('backend?id=a%26b&target=c')];
  vi.advanceTimersByTime(0);
  expect(followed()).toEqual([['overview', 'backend?id=a%26b&target=c']]);
  for (const stop of leave) stop();
  vi.advanceTimersByTime(0);
  expect(followed()).toEqual([['overview']]);
  send();
  expect(delivered).toEqual([{ view: 'overview', reply: 1 }]);
});

test('silence is a lost connection, until a new one brings a message', () => {
  vi.advanceTimersByTime(SILENCE_MS - 1);
  send();
  vi.advanceTimersByTime(SILENCE_MS - 1);
  expect(stream.connection()).toBe('open');
  vi.advanceTimersByTime(1);
  expect([stream.connection(), sources.length, open().length]).toEqual(['lost', 2, 1]);
  send();
  expect(stream.connection()).toBe('open');
});

test('connections that keep failing are retried, and do not pass for life', () => {
  for (let elapsed = 0; elapsed < SILENCE_MS; elapsed += 1000) {
    open()[0].onerror();
    vi.advanceTimersByTime(1000);
  }
  expect([stream.connection(), open().length]).toEqual(['lost', 1]);
});

test('a hidden tab holds no connection, and is not trusted again before a message', () => {
  hide(true);
  vi.advanceTimersByTime(10 * SILENCE_MS);
  expect([stream.connection(), open().length]).toEqual(['paused', 0]);
  hide(false);
  expect(stream.connection()).toBe('resuming');
  send();
  expect(stream.connection()).toBe('open');
});
