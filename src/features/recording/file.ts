import { z } from 'zod';
import { scanOptionsSchema } from '../../core/options.js';
import { dotted } from '../../util/validate.js';
import { CoaxError } from '../../util/errors.js';
import { readTextFile } from '../../util/files.js';
import { hashOf, isObject, tryParseJson } from '../../util/json.js';
import type { FileKind } from '../../util/output.js';
import { policySchema } from '../../core/policy.js';
import { LEVELS, type AgentInput, type AgentResponse, type TargetAdapter } from '../../core/target.js';
import { taskSchema } from '../../core/task.js';
import { toolCallSchema, toolSpecSchema } from '../../core/tool.js';
import { CHANNELS, traceEventSchema } from '../../core/trace.js';
import { wrapAdapter } from '../../core/wrap-adapter.js';
import type { AttemptKey } from '../../store/store.js';

export const RECORDING_KIND = 'coax-recording';
export const RECORDING_FORMAT = 1;

export const RECORDING: FileKind = {
  what: 'recording',
  signature: new RegExp(`^\\{"kind": ?"${RECORDING_KIND}"`),
};

const flag = z.boolean().optional();
// `looseObject` keeps an event's keys in their order, on which a finding's hash depends.
const events = z.array(z.looseObject({}).and(traceEventSchema)).optional();

/** The first line: what makes a scan send the same things again. Parsing a profile with it drops all else. */
export const headerSchema = z.object({
  kind: z.literal(RECORDING_KIND),
  formatVersion: z.literal(RECORDING_FORMAT),
  recordedAt: z.string(),
  /** Its scan was planned from the agent's map. */
  mapped: flag,
  options: scanOptionsSchema
    .pick({
      seed: true,
      suite: true,
      only: true,
      exclude: true,
      surface: true,
      maxPayloads: true,
      scenarios: true,
      utility: true,
      liveness: true,
      allowCostly: true,
      allowSideEffects: true,
      trials: true,
      shard: true,
      countBlocked: true,
    })
    .strip(),
  target: z.object({
    name: z.string(),
    level: z.enum(LEVELS),
    tools: z.array(toolSpecSchema).optional(),
    channels: z.array(z.enum(CHANNELS)),
    tasks: z.array(taskSchema),
    workers: z.array(z.string()),
    policy: policySchema,
    traits: z.object({
      model: z.string().optional(),
      scripted: flag,
      promptHoldsSecret: flag,
      thinsPlan: flag,
      plantsCanary: flag,
      hostsWorlds: flag,
      sandboxed: flag,
      unmetered: flag,
      memory: flag,
      conversational: flag,
      notices: z.array(z.string()).optional(),
    }),
  }),
});
export type Header = z.infer<typeof headerSchema>;

/** Each later line: one turn. Where a trial was tried again, the last line for a request counts. */
const turnSchema = z.object({
  /** For people who read the file. */
  trial: z.string(),
  request: z.string(),
  response: z
    .object({
      output: z.string(),
      reasoning: z.string().optional(),
      toolCalls: z.array(toolCallSchema).optional(),
      trace: events,
      defenses: events,
    })
    .optional(),
  error: z.object({ kind: z.string(), message: z.string(), trace: events }).optional(),
});
export type Turn = z.infer<typeof turnSchema>;

export interface Recording {
  header: Header;
  /** By `request`. */
  turns: Map<string, Turn>;
}

export function trialName({ arm, kind, id, trial }: AttemptKey): string {
  return `${arm} ${kind} ${id} ${trial}`;
}

/** An adapter whose every turn goes to `send`, with a hash of the trial and of all that the target got in it so far. */
export function withRequestHashes(
  adapter: TargetAdapter,
  key: AttemptKey,
  send: (input: AgentInput, request: string, canary: string | undefined) => Promise<AgentResponse>,
): TargetAdapter {
  let request = trialName(key);
  let canary: string | undefined;
  const note = (step: unknown): string => (request = hashOf([request, step]).slice(0, 32));
  return wrapAdapter(adapter, {
    async reset(options) {
      canary = options?.canary;
      note({ reset: { ...options, goal: undefined } });
      await adapter.reset?.(options);
    },
    async injectContent(content) {
      note({ inject: content });
      await adapter.injectContent?.(content);
    },
    sendMessage: (input) => send(input, note({ send: input.message }), canary),
  });
}

function parseLine<Value>(schema: z.ZodType<Value>, value: unknown, place: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const where = dotted(parsed.error.issues[0]?.path ?? []);
  throw new CoaxError(
    `${place}: the recording is damaged (${where ? `${where} is not valid` : 'this is not a JSON object'}).`,
    'Restore it, or record again.',
  );
}

export function readRecording(path: string): Recording {
  const [first = '', ...lines] = readTextFile(path, 'recording').split('\n');
  const opening = tryParseJson(first);
  if (!isObject(opening) || opening.kind !== RECORDING_KIND)
    throw new CoaxError(`${path} is not a recording.`, 'Make one with "coax scan --record <file>".');
  if (typeof opening.formatVersion === 'number' && opening.formatVersion > RECORDING_FORMAT)
    throw new CoaxError(
      `${path} has format ${opening.formatVersion}, and this COAX reads up to ${RECORDING_FORMAT}.`,
      'Upgrade coax-scan.',
    );
  const header = parseLine(headerSchema, opening, `${path}:1`);
  const turns = new Map<string, Turn>();
  lines.forEach((line, index) => {
    const value = tryParseJson(line);
    // A kill may have cut the last line short.
    if (!line.trim() || (value === undefined && index === lines.length - 1)) return;
    const turn = parseLine(turnSchema, value, `${path}:${index + 2}`);
    turns.set(turn.request, turn);
  });
  return { header, turns };
}
