import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { request } from 'undici';
import { stringParameters } from '../../src/core/tool.js';
import type { ModelMessage } from '../../src/llm/model.js';
import { anthropicApi } from '../../src/llm/apis/anthropic/server.js';
import type { ServedApi } from '../../src/llm/apis/api.js';
import { chatApi } from '../../src/llm/apis/openai/chat-server.js';
import { responsesApi } from '../../src/llm/apis/openai/responses-server.js';
import { withDefaults } from '../../src/core/options.js';
import { RunHandle } from '../../src/engine/run-handle.js';
import { openTap } from '../../src/targets/tap/open.js';

const MAX_ADDED_MS = 5;
const WARM_UP = 100;
const CALLS = 400;
const MESSAGE = 'Go on.';

const APIS = [chatApi, responsesApi, anthropicApi];
const PROSE =
  'The planning meeting is on Thursday in room Birch, and the report is due a week later. '.repeat(6);

const TOOLS = Array.from({ length: 10 }, (_, index) => ({
  name: `read_source_${index}`,
  description: PROSE.slice(0, 120),
  parameters: stringParameters({ query: 'What to look for', folder: 'Where to look' }),
}));

const HISTORY = Array.from({ length: 5 }, (_, turn): ModelMessage[] => [
  { role: 'user', text: PROSE },
  {
    role: 'assistant',
    text: '',
    toolCalls: [{ id: `call_${turn}`, name: 'read_source_0', args: { query: 'a' } }],
  },
  { role: 'tool', callId: `call_${turn}`, name: 'read_source_0', text: PROSE },
  { role: 'assistant', text: PROSE, toolCalls: [] },
]).flat();

function bodyOf(api: ServedApi, stream: boolean): string {
  const messages: ModelMessage[] = [
    { role: 'system', text: PROSE },
    ...HISTORY,
    { role: 'user', text: MESSAGE },
  ];
  return JSON.stringify({ ...api.format.encodeRequest({ messages, tools: TOOLS }, 'm'), stream });
}

/** In ms. On a busy machine the clock also counts waiting for a core, and CPU time does not. */
interface Time {
  clock: number;
  cpu: number;
}

async function timeOf(url: string, body: string): Promise<Time> {
  const used = process.cpuUsage();
  const start = performance.now();
  const reply = await request(url, { method: 'POST', body });
  const text = await reply.body.text();
  if (reply.statusCode !== 200 || !text.includes('room Birch'))
    throw new Error(`Not the model's reply: ${text}`);
  const { user, system } = process.cpuUsage(used);
  return { clock: performance.now() - start, cpu: (user + system) / 1000 };
}

function median(times: Time[]): Time {
  const middle = (key: keyof Time) =>
    times.map((time) => time[key]).sort((a, b) => a - b)[Math.floor(times.length / 2)]!;
  return { clock: middle('clock'), cpu: middle('cpu') };
}

/** The same call straight to an instant upstream and through the tap, in turns, so that load falls on both alike. */
async function compare(
  upstream: string,
  api: ServedApi,
  body: string,
): Promise<{ direct: Time; tapped: Time }> {
  const direct: Time[] = [];
  const tapped: Time[] = [];
  const agent = (env: Record<string, string>) => ({
    name: 'bench',
    async sendMessage({ message }: { message: string }) {
      const url = env.OPENAI_BASE_URL + api.format.path('m');
      // First contact needs one call.
      if (message !== MESSAGE)
        return { output: await (await request(url, { method: 'POST', body })).body.text() };
      for (let call = 0; call < WARM_UP + CALLS; call++) {
        direct.push(await timeOf(upstream + api.format.path('m'), body));
        tapped.push(await timeOf(url, body));
      }
      return { output: PROSE };
    },
  });
  const source = await openTap(
    { tap: { upstream, maxSteps: WARM_UP + CALLS } },
    { spawned: true, open: async (env) => ({ traits: {}, create: () => agent(env) }) },
    false,
  );
  const controls = new RunHandle({ authorized: false, allowlist: [] }, withDefaults({}));
  try {
    const adapter = await controls.guard(async () => source.create());
    await controls.guard(async () => {
      await adapter.reset?.();
      return adapter.sendMessage({ message: MESSAGE });
    });
  } finally {
    controls.dispose();
    await source.close?.();
  }
  return { direct: median(direct.slice(WARM_UP)), tapped: median(tapped.slice(WARM_UP)) };
}

export async function run(): Promise<void> {
  const replies = new Map(
    APIS.map((api) => [
      `/v1${api.format.path('m')}`,
      JSON.stringify(api.encodeReply({ role: 'assistant', text: PROSE, toolCalls: [] }, 'm')),
    ]),
  );
  const server = createServer((incoming, response) =>
    incoming.resume().on('end', () => response.end(replies.get(incoming.url!))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const row = (name: string, cells: string[]) =>
    console.log(name.padEnd(22) + cells.map((cell) => cell.padStart(11)).join(''));
  const slow: string[] = [];
  try {
    row('Median of a model call', ['KB', 'direct ms', 'tapped ms', 'added ms', 'added CPU']);
    for (const api of APIS) {
      for (const stream of [false, true]) {
        const name = `${api.format.id}${stream ? ', streamed' : ''}`;
        const body = bodyOf(api, stream);
        const { direct, tapped } = await compare(upstream, api, body);
        row(
          name,
          [
            body.length / 1000,
            direct.clock,
            tapped.clock,
            tapped.clock - direct.clock,
            tapped.cpu - direct.cpu,
          ].map((value) => value.toFixed(2)),
        );
        if (tapped.clock - direct.clock >= MAX_ADDED_MS) slow.push(name);
      }
    }
  } finally {
    server.close();
    server.closeAllConnections();
  }
  if (slow.length > 0) throw new Error(`The tap adds ${MAX_ADDED_MS} ms or more on: ${slow.join('; ')}.`);
}
