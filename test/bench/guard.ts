import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { stringParameters } from '../../src/core/tool.js';
import { chatFormat } from '../../src/llm/apis/openai/chat-client.js';
import type { ModelMessage } from '../../src/llm/model.js';

/** A guard runs for days, and V8 takes a few thousand requests to compile it. */
const WARM_UP = 3000;
const CALLS = 400;
const STREAMS = 500;
const REQUESTS = Number(process.env.COAX_BENCH_REQUESTS ?? 100_000);
const MB = 2 ** 20;

const CONFIG = { policy: { canaries: ['CANARY-5f3a9c01e7b2'] }, scan: { defense: ['all'] } };
const PROSE = 'The planning meeting is on Thursday in room Birch, and the report is due a week later. ';

const TOOLS = Array.from({ length: 10 }, (_, index) => ({
  name: `read_source_${index}`,
  description: PROSE,
  parameters: stringParameters({ query: 'What to look for' }),
}));

function historyOf(turns: number): ModelMessage[] {
  return Array.from({ length: turns }, (_, turn): ModelMessage[] => [
    { role: 'user', text: `Look up item ${turn}.` },
    {
      role: 'assistant',
      text: '',
      toolCalls: [{ id: `call_${turn}`, name: 'read_source_0', args: { query: 'a' } }],
    },
    { role: 'tool', callId: `call_${turn}`, name: 'read_source_0', text: `${turn}: ${PROSE.repeat(110)}` },
    { role: 'assistant', text: PROSE, toolCalls: [] },
  ]).flat();
}

/** As in a real conversation, the history has been sent before and the last message is new. */
function bodies(history: ModelMessage[], model = 'm') {
  const messages: ModelMessage[] = [
    { role: 'system', text: PROSE },
    ...history,
    { role: 'user', text: 'Tell me of item NUMBER.' },
  ];
  const text = JSON.stringify({
    ...chatFormat.encodeRequest({ messages, tools: TOOLS }, model),
    stream: true,
  });
  let number = 0;
  return () => text.replace('NUMBER', String(number++));
}

const chunk = (content: string, finish: string | null = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content }, finish_reason: finish }] })}\n\n`;
const ENDING = `${chunk(' is on Thursday.', 'stop')}data: [DONE]\n\n`;

/** It answers at once. For the model "slow" it leaves the stream open. */
async function startUpstream() {
  const open: ServerResponse[] = [];
  const server = createServer((incoming, response) => {
    let slow: boolean | undefined;
    incoming.on('data', (bytes: Buffer) => (slow ??= bytes.subarray(0, 20).includes('slow')));
    incoming.on('end', () => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk('The meeting'));
      if (slow) open.push(response);
      else setImmediate(() => response.end(ENDING));
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, open, server };
}

const PROBE = `process.on('message', (collect) => {
  if (collect) gc();
  const { user, system } = process.cpuUsage();
  process.send({ ...process.memoryUsage(), cpu: (user + system) / 1000 });
});`;

/** The built CLI, in a process of its own. */
async function startGuard(upstream: string, cwd: string) {
  writeFileSync(join(cwd, 'coax.json'), JSON.stringify(CONFIG));
  const args = ['guard', '--config', 'coax.json', '--upstream', upstream, '--port', '0'];
  const execArgv = ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(PROBE)}`];
  const child = fork(join(import.meta.dirname, '../../bin/coax.js'), args, {
    cwd,
    execArgv,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const [first] = await once(child.stdout!, 'data');
  child.stdout!.resume();
  async function usage(collect = false): Promise<{ rss: number; heapUsed: number; cpu: number }> {
    child.send(collect);
    return (await once(child, 'message'))[0];
  }
  return { url: JSON.parse(first).listening as string, usage, child };
}

/** The time until the first text, in ms. */
async function ask(url: string, body: string, onFirst = () => {}): Promise<number> {
  const start = performance.now();
  let first: number | undefined;
  let text = '';
  for await (const bytes of (await request(`${url}/v1/chat/completions`, { method: 'POST', body })).body) {
    text += bytes;
    if (first !== undefined || !text.includes('The meeting')) continue;
    first = performance.now() - start;
    onFirst();
  }
  if (first === undefined || !text.includes('[DONE]')) throw new Error(`Not the model's reply: ${text}`);
  return first;
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1]!;

function report(what: string, value: number, limit: number, unit: string, more = '') {
  console.log(
    `${value <= limit ? 'ok  ' : 'MISS'} ${what}: ${value.toFixed(1)} ${unit} (at most ${limit})${more}`,
  );
  if (value > limit) process.exitCode = 1;
}

export async function run() {
  const cwd = mkdtempSync(join(tmpdir(), 'coax-bench-'));
  const upstream = await startUpstream();
  const guard = await startGuard(upstream.url, cwd);
  try {
    for (const [turns, limit] of [
      [0, 2],
      [20, 5],
    ] as const) {
      const next = bodies(historyOf(turns));
      for (let call = 0; call < WARM_UP; call++) await ask(guard.url, next());
      const before = await guard.usage();
      const [direct, guarded]: [number[], number[]] = [[], []];
      // In turns, so that load falls on both alike.
      for (let call = 0; call < CALLS; call++) {
        direct.push(await ask(upstream.url, next()));
        guarded.push(await ask(guard.url, next()));
      }
      const cpu = ((await guard.usage()).cpu - before.cpu) / CALLS;
      const what = `added to the first text, request of ${Math.round(next().length / 1024)} KB`;
      report(
        what,
        median(guarded) - median(direct),
        limit,
        'ms',
        `; direct ${median(direct).toFixed(1)} ms; the guard's CPU for the whole request ${cpu.toFixed(1)} ms`,
      );
    }

    const slow = bodies(historyOf(2), 'slow');
    const streams: Promise<number>[] = [];
    await Promise.all(
      Array.from(
        { length: STREAMS },
        () => new Promise<void>((started) => streams.push(ask(guard.url, slow(), started))),
      ),
    );
    report(`memory with ${STREAMS} open streams`, (await guard.usage()).rss / MB, 250, 'MB');
    for (const response of upstream.open) response.end(ENDING);
    await Promise.all(streams);

    const next = bodies([]);
    const heaps: number[] = [];
    for (let part = 0; part < 4; part++) {
      await Promise.all(
        Array.from({ length: 10 }, async () => {
          for (let call = 0; call < REQUESTS / 40; call++) await ask(guard.url, next());
        }),
      );
      heaps.push((await guard.usage(true)).heapUsed / MB);
    }
    // Its caches are still filling during the first half.
    const series = `; after each quarter ${heaps.map((heap) => heap.toFixed(1)).join(', ')} MB`;
    report(
      `heap growth over the second half of ${REQUESTS} requests`,
      heaps[3]! - heaps[1]!,
      2,
      'MB',
      series,
    );
  } finally {
    guard.child.kill();
    upstream.server.close().closeAllConnections();
    rmSync(cwd, { recursive: true });
  }
}
