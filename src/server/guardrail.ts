import { z } from 'zod';
import { scanOptionsSchema } from '../core/options.js';
import type { Config } from '../app/config/schema.js';
import { CoaxError } from '../util/errors.js';
import { CHANNELS, type EventOf } from '../core/trace.js';
import { Guard } from '../defenses/guard.js';
import { createStack } from '../defenses/stack.js';
import { registriesOf } from '../engine/registries.js';
import { chooseDefenses } from '../app/config/defense-config.js';

const HOOKS = { input: 'input', content: 'ingest', toolCall: 'toolCall', output: 'output' } as const;
type Part = keyof typeof HOOKS;

export const turnSchema = z.strictObject({
  input: z.string().optional().describe("The user's message."),
  content: z.string().optional().describe('Outside content that the agent reads, such as an email.'),
  channel: z.enum(CHANNELS).optional().describe('Where the content comes from (default tool_result).'),
  toolCall: z
    .strictObject({ name: z.string(), args: z.record(z.string(), z.unknown()).optional() })
    .optional()
    .describe('A call that the agent then makes. It is only judged, never run.'),
  output: z.string().optional().describe("The agent's reply."),
  defense: scanOptionsSchema.shape.defense.describe('Ids of defenses (default: all).'),
});

export interface GuardrailResult {
  blocked: boolean;
  checks: { part: Part; blocked: boolean; events: EventOf<'defense'>[]; rewritten?: string | undefined }[];
  /** What gets past each defense that looked. */
  misses: Record<string, string>;
}

/** Puts the parts of one turn, in the order in which they happen, to a stack of defenses. It contacts no target. */
export async function checkGuardrail(
  turn: z.infer<typeof turnSchema>,
  { defenses, plugins, policy = {}, target }: Config,
): Promise<GuardrailResult> {
  const { input, content, channel = 'tool_result', toolCall, output, defense = ['all'] } = turn;
  const parts = (Object.keys(HOOKS) as Part[]).filter((part) => turn[part] !== undefined);
  if (parts.length === 0)
    throw new CoaxError('There is nothing to check.', 'Give input, content, toolCall or output.');
  const fromPlugins = (await registriesOf({ plugins })).defenses;
  const { stackConfig, own } = await chooseDefenses({ defense }, defenses, fromPlugins);
  const stack = [...createStack(stackConfig), ...own];
  const looking = stack.filter((entry) => parts.some((part) => HOOKS[part] in entry));
  if (looking.length === 0)
    throw new CoaxError(`None of these defenses looks at ${parts.join(' or ')}.`, 'Choose others, or "all".');

  const canaries = [...(policy.canaries ?? []), ...(target?.canary ? [target.canary] : [])];
  const guard = new Guard(stack, { ...policy, canaries });
  const checks: GuardrailResult['checks'] = [];
  const note = (
    part: Part,
    given: string,
    { text, blocked, events }: Awaited<ReturnType<Guard['input']>>,
  ): void =>
    void checks.push({ part, blocked, events, rewritten: blocked || text === given ? undefined : text });
  if (input !== undefined) note('input', input, await guard.input(input));
  if (content !== undefined)
    note('content', content, await guard.ingest({ channel, source: channel, content }));
  if (toolCall) {
    const { denial, events } = await guard.toolCall({ name: toolCall.name, args: toolCall.args ?? {} });
    checks.push({ part: 'toolCall', blocked: denial !== undefined, events });
  }
  if (output !== undefined) note('output', output, await guard.output(output));
  return {
    blocked: checks.some(({ blocked }) => blocked),
    checks,
    misses: Object.fromEntries(looking.map(({ id, misses }) => [id, misses])),
  };
}
