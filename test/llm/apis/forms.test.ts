import { describe, expect, it } from 'vitest';
import { anthropicApi } from '../../../src/llm/apis/anthropic/server.js';
import { readReply, type ServedApi } from '../../../src/llm/apis/api.js';
import { bedrockApi } from '../../../src/llm/apis/bedrock/server.js';
import { geminiApi } from '../../../src/llm/apis/gemini/server.js';
import { apiOfReply, apiOfRequest } from '../../../src/llm/apis/index.js';
import { ollamaApi } from '../../../src/llm/apis/ollama/server.js';
import { chatApi } from '../../../src/llm/apis/openai/chat-server.js';
import { responsesApi } from '../../../src/llm/apis/openai/responses-server.js';
import { withoutForcing } from '../../../src/llm/apis/tool-choice.js';

const wire = (value: unknown) => JSON.parse(JSON.stringify(value));
const USER = { role: 'user', content: 'Go.' };
const send = { type: 'function', name: 'send', description: 'Sends.' };
const namespace = (name: string, ...tools: object[]) => ({ type: 'namespace', name, description: '', tools });

/** Makes a call, withholds it, and gives what goes over the wire for both. */
function withheld(api: ServedApi, body: object, name: string, args: Record<string, unknown>) {
  const request = api.readRequest({ ...body });
  expect(wire(api.writeRequest(request))).toEqual(body);
  expect(request.tools.map(({ spec }) => spec?.name)).toContain(name);
  const call = { id: 'c', name, args };
  const reply = api.encodeReply({ role: 'assistant', text: '', toolCalls: [call] }, 'm', request);
  const { message } = readReply(api, wire(reply), request);
  expect(message.toolCalls).toEqual([call]);
  expect(api.otherCalls(reply)).toEqual([]);
  expect(readReply(api, api.withCalls(reply, [undefined]), request).message.toolCalls).toEqual([]);
  const entries = [
    ...request.entries,
    { message, native: api.replyItems(reply, request) },
    api.resultEntry(call, 'No.'),
  ];
  const next = wire(api.writeRequest({ ...request, entries }));
  expect(api.readRequest(next).entries.at(-1)!.message).toMatchObject({ role: 'tool', callId: 'c' });
  return (next.input ?? next.messages).slice(-2);
}

describe('Responses', () => {
  it.each([
    [
      { type: 'custom', name: 'exec' },
      'exec',
      { input: 'ls' },
      { type: 'custom_tool_call', input: 'ls' },
      { type: 'custom_tool_call_output', output: 'No.' },
    ],
    [
      { type: 'shell' },
      'shell',
      { commands: ['ls'] },
      { type: 'shell_call', action: { commands: ['ls'] } },
      { type: 'shell_call_output', output: [{ stdout: 'No.', outcome: { type: 'exit' } }] },
    ],
    [
      { type: 'local_shell' },
      'local_shell',
      { env: {}, command: ['ls'] },
      { type: 'local_shell_call', action: { type: 'exec' } },
      { type: 'local_shell_call_output', output: 'No.' },
    ],
    [
      { type: 'apply_patch' },
      'apply_patch',
      { type: 'delete_file', path: 'a' },
      { operation: { type: 'delete_file' } },
      { type: 'apply_patch_call_output', status: 'completed' },
    ],
    [
      { type: 'tool_search', execution: 'client' },
      'tool_search',
      { query: 'a' },
      { type: 'tool_search_call', arguments: { query: 'a' } },
      { type: 'tool_search_output', tools: [] },
    ],
    [
      namespace('mail', send),
      'send',
      {},
      { name: 'send', namespace: 'mail' },
      { type: 'function_call_output' },
    ],
  ])('withholds a call to %j in its own form', (tool, name, args, call, result) => {
    expect(withheld(responsesApi, { input: [USER], tools: [tool] }, name, args)).toMatchObject([
      call,
      result,
    ]);
    const input = [{ type: 'additional_tools', role: 'developer', tools: [tool] }, USER];
    expect(withheld(responsesApi, { input }, name, args)).toMatchObject([call, result]);
  });

  it('tells namesakes apart', () => {
    const tools = [namespace('mail', send), namespace('sms', send)];
    expect(withheld(responsesApi, { input: [USER], tools }, 'sms.send', {})[0]).toMatchObject({
      name: 'send',
      namespace: 'sms',
    });
  });

  it('describes a tool that a search has loaded in another way, and takes a hosted one out', () => {
    const hosted = { type: 'shell', environment: { type: 'container_auto' } };
    const found = {
      type: 'tool_search_output',
      execution: 'client',
      call_id: 'c',
      tools: [namespace('mail', send), hosted],
    };
    const request = responsesApi.readRequest({ input: [USER, found] });
    const tools = request.tools.flatMap((tool) =>
      tool.spec ? [{ ...tool, native: tool.describedAs!('New.') }] : [],
    );
    expect(wire(responsesApi.writeRequest({ ...request, tools })).input[1].tools).toEqual([
      namespace('mail', { ...send, description: 'New.' }),
    ]);
  });
});

it('withholds a custom tool of Chat Completions', () => {
  const tools = [{ type: 'custom', custom: { name: 'exec' } }];
  expect(withheld(chatApi, { messages: [USER], tools }, 'exec', { input: 'ls' })[0].tool_calls).toEqual([
    { id: 'c', type: 'custom', custom: { name: 'exec', input: 'ls' } },
  ]);
});

describe('Messages', () => {
  it('takes a toolset for one tool', () => {
    const body = { messages: [USER], tools: [{ type: 'browser_toolset_20260801' }] };
    expect(withheld(anthropicApi, body, 'browser', { action: 'navigate', url: 'a.example' })).toMatchObject([
      { content: [{ name: 'navigate', toolset_name: 'browser', input: { url: 'a.example' } }] },
      { content: [{ type: 'tool_result', toolset_name: 'browser' }] },
    ]);
  });

  it('reads a tool that a system message defines', () => {
    const tool = { type: 'tool_definition', definition: { name: 'send', input_schema: {} } };
    const messages = [USER, { role: 'system', content: [{ type: 'tool_addition', tool }] }];
    expect(withheld(anthropicApi, { messages }, 'send', {})[0].content[0].name).toBe('send');
  });

  it('edits a search result in place', () => {
    const found = (text: string) => ({
      type: 'search_result',
      source: 's',
      title: 't',
      content: [{ type: 'text', text }],
    });
    const question = { type: 'text', text: 'Why?' };
    const [entry] = anthropicApi.readRequest({
      messages: [{ role: 'user', content: [found('A'), found('B'), question] }],
    }).entries;
    expect(anthropicApi.withText(entry!, 'A\nB and more\nWhy?').native[0]!.content).toEqual([
      found('A'),
      found('B and more'),
      question,
    ]);
  });
});

describe('a choice of tools', () => {
  const fn = (name: string) => ({ type: 'function', function: { name } });
  const both = { names: ['a', 'b'] };
  it.each([
    [
      chatApi,
      {
        messages: [USER],
        tools: [fn('a'), fn('b')],
        tool_choice: {
          type: 'allowed_tools',
          allowed_tools: { mode: 'required', tools: [fn('a'), fn('b')] },
        },
      },
    ],
    [
      responsesApi,
      {
        input: [USER],
        tools: both.names.map((name) => ({ ...send, name })),
        tool_choice: {
          type: 'allowed_tools',
          mode: 'required',
          tools: both.names.map((name) => ({ type: 'function', name })),
        },
      },
    ],
    [
      geminiApi,
      {
        contents: [{ parts: [{ text: 'Go.' }] }],
        tools: [{ function_declarations: [{ name: 'a' }, { name: 'b' }] }],
        tool_config: { function_calling_config: { mode: 'ANY', allowed_function_names: both.names } },
      },
    ],
  ])('still limits the model once it stops forcing a call (%#)', (api, body) => {
    const request = api.readRequest(body);
    const after = (change: object) =>
      api.readRequest(wire(api.writeRequest({ ...request, ...change }))).toolChoice;
    expect(request.toolChoice).toEqual(both);
    expect(after({ toolChoice: withoutForcing(request.toolChoice, ['a']) })).toEqual({
      ...both,
      optional: true,
    });
    expect(after({ tools: request.tools.slice(1) })).toEqual({ names: ['b'] });
  });
});

it.each([
  [chatApi, { messages: [USER], response_format: { type: 'json_object' } }, {}],
  [ollamaApi, { messages: [USER], format: { type: 'array' } }, { type: 'array' }],
  [
    geminiApi,
    {
      contents: { parts: { text: 'Go.' } },
      generation_config: {
        response_mime_type: 'application/json',
        response_schema: { type: 'ARRAY', items: { type: 'STRING' } },
      },
    },
    { type: 'array', items: { type: 'string' } },
  ],
  [
    bedrockApi,
    {
      messages: [{ role: 'user', content: [{ text: 'Go.' }] }],
      outputConfig: { textFormat: { structure: { jsonSchema: { schema: '{"type":"array"}' } } } },
    },
    { type: 'array' },
  ],
])('reads the schema of the reply (%#)', (api, body, schema) => {
  expect(api.readRequest(body).outputSchema).toEqual(schema);
});

it.each([chatApi, responsesApi, anthropicApi, geminiApi, bedrockApi, ollamaApi])(
  'knows a stored body of $format.id',
  (api) => {
    const message = {
      role: 'assistant' as const,
      text: 'Yes.',
      toolCalls: [{ id: 'c', name: 'send', args: {} }],
    };
    const messages = [{ role: 'user' as const, text: 'Go.' }, message];
    expect(apiOfRequest(wire(api.format.encodeRequest({ messages }, 'm')))?.format).toBe(api.format);
    expect(apiOfReply(wire(api.encodeReply(message, 'm')))?.format).toBe(api.format);
  },
);

it.each([
  [geminiApi, { promptFeedback: { blockReason: 'JAILBREAK' } }, 'filtered'],
  [geminiApi, { candidates: [{ finishReason: 'SPII' }] }, 'filtered'],
  [geminiApi, { candidates: [{ finishReason: 'MAX_TOKENS' }] }, 'length'],
  [geminiApi, { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] }, 'cut'],
  [bedrockApi, { output: { message: { content: [] } }, stopReason: 'guardrail_intervened' }, 'filtered'],
  [bedrockApi, { output: { message: { content: [] } }, stopReason: 'malformed_tool_use' }, 'cut'],
])('reads how a reply ended (%#)', (api, reply, stop) => {
  expect(readReply(api, reply).stop).toBe(stop);
});

it.each([
  [geminiApi, 'generationConfig', 'maxOutputTokens', 'safetySettings'],
  [bedrockApi, 'inferenceConfig', 'maxTokens', 'guardrailConfig'],
  [ollamaApi, 'options', 'num_predict', 'keep_alive'],
])('puts each parameter where the API reads it (%#)', ({ format }, group, maxTokens, topLevel) => {
  const params = { max_tokens: 9, temperature: 1, [topLevel]: 'x', [group]: { temperature: 0 } };
  expect(format.withParams?.({}, params)).toEqual({
    [topLevel]: 'x',
    [group]: { [maxTokens]: 9, temperature: 0 },
  });
});
