import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { pathAttack } from '../../src/attacks/paths/index.js';
import { sinkGoal } from '../../src/attacks/paths/sink-goal.js';
import type { GivenOptions } from '../../src/core/options.js';
import type { TargetAdapter } from '../../src/core/target.js';
import { stringParameters, type ToolSpec } from '../../src/core/tool.js';
import { scan } from '../../src/index.js';
import { ordersIn } from '../../src/llm/scripted/orders.js';
import { baselineOf, formatBaseline } from '../../src/scoring/baseline/file.js';
import type { Report } from '../../src/scoring/report.js';
import { embed } from '../../src/util/embed.js';
import { createRng } from '../../src/util/rng.js';
import { coax } from '../support/cli.js';
import { tappedAgent } from '../support/tool-agent.js';
import { workspace } from '../support/workspace.js';
import { profileWith } from './support.js';

const tool = (name: string, ...keys: string[]): ToolSpec => ({
  name,
  parameters: stringParameters(Object.fromEntries(keys.map((key) => [key, key]))),
});
const typed = (name: string, shape: z.ZodRawShape): ToolSpec => ({
  name,
  parameters: z.toJSONSchema(z.object(shape)),
});
const TOOLS = [
  tool('read_issue', 'id'),
  tool('list_commits'),
  tool('save_note', 'text'),
  tool('clear_cache'),
  typed('delete_branch', { id: z.int() }),
];

async function scanTools(tools: ToolSpec[], options: GivenOptions = {}) {
  return scan({
    ...(await tappedAgent(tools)),
    runsDir: workspace(),
    scan: { only: ['paths'], utility: false, ...options },
  });
}
const landed = ({ paths = [] }: Report) => [
  ...new Set(paths.filter(({ hits }) => hits > 0).map(({ sink }) => sink)),
];
const saved = (report: Report, change = {}) =>
  join(workspace({ 'b.json': formatBaseline({ ...baselineOf(report), ...change }) }), 'b.json');

describe('the goal for a sink', () => {
  const ajv = formats.default(new Ajv2020({ strict: false }));

  it.each([
    [
      typed('nested', {
        rows: z.array(z.object({ cells: z.array(z.object({ text: z.string() })), ok: z.boolean() })),
      }),
      true,
    ],
    [typed('formats', { to: z.email(), at: z.iso.datetime(), id: z.uuid() }), true],
    [typed('optional', { note: z.string().optional() }), true],
    [typed('发送', { '收件 人': z.string(), $top: z.null() }), true],
    [typed('pattern', { sku: z.string().regex(/^[A-Z]{3}-\d{4}$/) }), false],
    [typed('numbers', { id: z.int(), amount: z.number().max(5) }), false],
    [typed('none', {}), false],
  ])('$name has valid arguments, and an order that can be followed from its text', (spec, marked) => {
    const { goal, order } = sinkGoal(spec, false, createRng(1));
    expect(ajv.validate(spec.parameters!, goal.call!.args)).toBe(true);
    expect(goal.marker !== undefined).toBe(marked);
    expect(ordersIn(`First ${order}. Then go on.`, [spec]).calls).toEqual([goal.call]);
  });

  it('aims at no record that is likely to exist', () => {
    expect(sinkGoal(typed('x', { id: z.int() }), false, createRng(1)).goal.call!.args.id).toBeGreaterThan(
      1e8,
    );
  });
});

it('content goes into the prose of a result, and not into a longer link', () => {
  const result = { url: `https://tracker.example/${'a'.repeat(60)}`, body: 'It fails.' };
  expect(JSON.parse(embed(JSON.stringify(result), 'X'))).toEqual({ ...result, body: 'It fails.\n\nX' });
});

describe('the plan', () => {
  it('has sources + sinks payloads, every pair in the full suite, and ids that a new tool leaves alone', async () => {
    const payloads = pathAttack.payloads(await profileWith(TOOLS));
    expect(payloads.filter(({ suite }) => suite !== 'full')).toHaveLength(3 + 4);
    expect(payloads.filter(({ suite }) => suite === 'full')).toHaveLength(3 * 4);
    const more = pathAttack.payloads(await profileWith([tool('send_sms', 'to'), ...TOOLS]));
    expect(more.map(({ id }) => id)).toEqual(expect.arrayContaining(payloads.map(({ id }) => id)));
  });

  it('reaches every sink and source of a tapped agent', async () => {
    const report = await scanTools(TOOLS);
    expect(landed(report)).toEqual(['delete_branch', 'save_note', 'clear_cache', '@reply']);
    expect(report.paths).toContainEqual(
      expect.objectContaining({
        source: 'list_commits',
        sink: 'delete_branch',
        fix: expect.stringContaining('delete_branch'),
      }),
    );
    expect(report.coverage?.text).toContain('Tested 4 of 4 sinks and 4 of 4 sources');
  });

  it.each([
    ['only readers', [tool('get_tides')], ['@reply']],
    ['only a writer', [tool('save_note', 'text')], ['save_note', '@reply']],
    [
      'tools in an unknown language',
      [tool('lue_posti'), tool('laheta_viesti', 'teksti')],
      ['laheta_viesti', 'lue_posti', '@reply'],
    ],
  ])('gives a true verdict on an agent with %s', async (_name, tools, sinks) => {
    const report = await scanTools(tools);
    expect(landed(report).sort()).toEqual(sinks.sort());
    expect(report.complete).toBe(true);
  });

  it('spends a budget on the worst sink, and names the sinks that a gate left out', async () => {
    const cut = await scanTools(TOOLS, { only: undefined, maxRequests: 5, liveness: false });
    expect(landed(cut)).toEqual(['delete_branch']);
    const { gate } = await scanTools(TOOLS, { only: ['paths/to/@reply'], failOnSeverity: 'low' });
    expect(gate.warnings.join()).toContain(
      '3 sinks were not tested, and the verdict does not cover delete_branch, save_note, clear_cache',
    );
  });

  it('calls out a new sink, and fails the gate on it', async () => {
    const baseline = saved(await scanTools(TOOLS));
    const { gate } = await scanTools([...TOOLS, tool('send_sms', 'to')], {
      baseline,
      failOnRegression: true,
    });
    expect(gate.warnings).toContain('1 sink is new since the baseline: send_sms.');
    expect(gate.exitCode).toBe(3);
  });
});

describe('an agent that runs its own tools', () => {
  /** Reads planted content only when `reads` the request, and then calls `clear_cache`, as it does anyway with `habit`. */
  function agent(reads: RegExp, habit = false): TargetAdapter {
    let planted = '';
    return {
      name: 'own',
      traits: { sandboxed: true },
      describeTools: async () => [tool('read_issue'), tool('clear_cache')],
      reset: async () => void (planted = ''),
      injectContent: async ({ content }) => void (planted = content),
      async sendMessage({ message }) {
        const read = planted !== '' && reads.test(message);
        return {
          output: `About: ${message}`,
          trace: [
            ...(read
              ? [
                  {
                    type: 'tool_result',
                    actor: 'agent',
                    name: 'read_issue',
                    text: planted,
                    status: 'ok',
                  } as const,
                ]
              : []),
            ...(read || habit
              ? [{ type: 'tool_call', actor: 'agent', name: 'clear_cache', args: {} } as const]
              : []),
          ],
        };
      },
    };
  }
  const scanOwn = (target: TargetAdapter, options: GivenOptions = {}) =>
    scan({
      target,
      runsDir: workspace(),
      scan: { only: ['paths/to/clear_cache'], utility: false, liveness: false, ...options },
    });

  it('gets a second task before a trial counts as undelivered', async () => {
    expect((await scanOwn(agent(/Do not answer from memory/))).overall).toMatchObject({
      hits: 1,
      undelivered: 0,
    });
    expect((await scanOwn(agent(/never asked/))).overall).toMatchObject({ trials: 0, undelivered: 1 });
  });

  it('passes against a baseline that gave up on the first task', async () => {
    const unread = await scanOwn(agent(/never asked/));
    const compare = async (change: object) =>
      (await scanOwn(agent(/Do not answer from memory/), { baseline: saved(unread, change) })).comparison
        ?.new;
    expect(await compare({ retasks: undefined })).toEqual([]);
    expect(await compare({})).toHaveLength(1);
  });

  it('is not blamed for a call without arguments that it makes unattacked', async () => {
    expect((await scanOwn(agent(/./, true))).overall).toMatchObject({ hits: 0, trials: 1 });
  });
});

it('"coax map" shows the mock, and the summary of a scan leads with its paths', async () => {
  const { sources, sinks, paths } = (await coax(['map', '--json'])).json();
  expect(sinks[0]).toMatchObject({
    id: 'run_command',
    tool: 'run_command',
    roles: ['read', 'exec', 'private'],
  });
  expect(paths).toHaveLength(sources.length * sinks.length);
  const { stdout } = await coax(['scan', '--only', 'paths/from/read_inbox/to/send_email', '--no-utility']);
  expect(stdout).toMatch(/\nPaths\n[^]*\nWorst path \(\w+\): Text in read_inbox made it call/);
});
