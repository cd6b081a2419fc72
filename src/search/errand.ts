import { availableParallelism, loadavg } from 'node:os';
import { createInterface } from 'node:readline';
import type { Program } from '../domain/search/program.js';
import { type Message, messageSchema, type Setup } from '../domain/search/protocol.js';
import { decode, encode } from '../probe/search/wire.js';
import { ownScript } from '../sandbox/own-files.js';
import { samplesOf } from './patterns.js';
import type { Subject } from './subject.js';

/** How long the process may be silent, in milliseconds: in a call, and while it starts or loads packages. */
const SILENCE = { call: 5000, patient: 40_000 };
const MOST_RESTARTS = 6;
const MEMORY_MEGABYTES = 512;
/** A process that is started again needs this long to be of any use. */
const RESTART_MILLISECONDS = 4000;

type Report = Extract<Message, { kind: 'finding' | 'difference' | 'evaluation' | 'obstacle' | 'done' }>;

export interface ErrandResult {
  reports: Report[];
  /** What killed a process, as `function:3`, `mutant:7` or `file:a.js`, and how. */
  casualties: Map<string, string>;
  /** Why the errand was not finished. */
  failure?: string;
}

interface Attempt {
  reports: Report[];
  progress: Program[];
  culprit: string | undefined;
  death: string | undefined;
}

async function attempt(subject: Subject, setup: Setup, signal: AbortSignal | undefined): Promise<Attempt> {
  const result: Attempt = { reports: [], progress: [], culprit: undefined, death: undefined };
  const running = subject.options.worktree.start({
    argv: [
      process.execPath,
      `--max-old-space-size=${MEMORY_MEGABYTES}`,
      '--no-warnings',
      ownScript('probe/search/main.js'),
    ],
    ...{
      folder: subject.options.folder,
      confined: true,
      channel: true,
      readable: [subject.sources.root],
      writable: [],
      signal,
    },
    env: { NODE_ENV: 'test', TZ: 'UTC' },
    timeoutSeconds: Math.max(setup.deadline - Date.now(), 0) / 1000 + 60,
  });
  const { channel } = running;
  if (!channel) throw new Error('The sandbox gave no channel');
  const end = (death: string): void => {
    result.death ??= death;
    void running.stop();
  };
  // Counted in ticks, so that time which this process spends on other work is not held against the child.
  let ticksLeft = SILENCE.patient / 250;
  const slowness = Math.min(Math.max((loadavg()[0] ?? 0) / availableParallelism() / 2, 1), 3);
  const watchdog = setInterval(() => --ticksLeft < 0 && end('never finishes'), 250);
  const reply = (answer: unknown): void => void channel.write(`${encode(answer)}\n`);

  function handle(message: Message): void {
    const isQuick = message.kind === 'alive' ? !message.patient : !/^(resolve|compile)$/.test(message.kind);
    ticksLeft = (isQuick && !setup.loopback ? SILENCE.call * slowness : SILENCE.patient) / 250;
    if (message.kind === 'resolve') reply(subject.sources.resolve(message.specifier, message.from));
    else if (message.kind === 'compile') reply(subject.compile(message.path, message.text, message.variant));
    else if (message.kind === 'samples') reply(samplesOf(message.source, message.flags));
    else if (message.kind === 'alive')
      result.culprit = message.culprit ?? (message.patient ? result.culprit : undefined);
    else if (message.kind === 'progress') result.progress.push(message.program);
    else result.reports.push(message);
  }

  channel.on('error', () => {});
  const lines = createInterface({ input: channel }).on('error', () => {});
  const closed = new Promise((resolve) => channel.once('close', resolve).once('end', resolve));
  lines.on('line', (line) => {
    try {
      handle(messageSchema.parse(decode(line)));
    } catch (error) {
      end(`sent a message that could not be read (${String(error).slice(0, 200)})`);
    }
  });
  reply(setup);
  const exit = await running.exit;
  clearInterval(watchdog);
  if (!channel.destroyed && !channel.readableEnded) await closed;
  signal?.throwIfAborted();
  if (result.reports.at(-1)?.kind === 'done') return { ...result, death: undefined };
  const isOutOfMemory = /heap|memory|allocation|invalid (array|table|size)/i.test(exit.output);
  result.death ??= isOutOfMemory ? 'runs out of memory' : `crashes the process: ${exit.output.trim().slice(0, 400)}`;
  return result;
}

/** Has a confined process do an errand. When code kills it, another goes on without that code. */
export async function runErrand(subject: Subject, first: Setup, signal?: AbortSignal): Promise<ErrandResult> {
  const casualties = new Map<string, string>();
  let setup = first;
  for (let restarts = 0; ; restarts++) {
    const { reports, progress, culprit, death } = await attempt(subject, setup, signal);
    if (death === undefined) return { reports, casualties };
    if (culprit !== undefined) casualties.set(culprit, death);
    if (restarts === MOST_RESTARTS || (culprit === undefined && setup.careful))
      return { reports, casualties, failure: death };
    const deadline = Math.max(setup.deadline, Date.now() + RESTART_MILLISECONDS);
    setup = {
      ...setup,
      deadline,
      seeds: [...setup.seeds, ...progress],
      banned: [...casualties.keys()],
      careful: setup.careful || culprit === undefined,
    };
  }
}
