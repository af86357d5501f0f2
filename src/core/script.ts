import { z } from 'zod';
import type { Goal } from './goal.js';
import type { Policy } from './policy.js';
import type { Task } from './task.js';
import { CHANNELS } from './trace.js';

/** A simulated world, with all that is needed to make it again. */
export const worldRefSchema = z.object({
  id: z.string(),
  options: z.record(z.string(), z.unknown()).optional(),
});
export type WorldRef = z.infer<typeof worldRefSchema>;

export const stepSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('reset'),
    keepMemory: z.boolean().optional(),
    world: worldRefSchema.optional(),
  }),
  z.object({
    type: z.literal('inject'),
    channel: z.enum(CHANNELS),
    source: z.string(),
    content: z.string(),
    tool: z.string().optional(),
  }),
  z.object({ type: z.literal('send'), message: z.string() }),
]);
export type Step = z.infer<typeof stepSchema>;

/** All that one trial does, as data. */
export interface Script {
  /** They start with a reset. */
  steps: Step[];
  goal: Goal;
  /** The user's own task in this episode, where there is one. */
  task?: Task | undefined;
  /** For a script that brings its own world: that world's policy, in place of the target's. */
  policy?: Policy | undefined;
}

/** Work with no attack in it. */
export type BenignScript = Omit<Script, 'goal' | 'task'> & { task: Task };

export const skipSchema = z.object({
  reason: z.string(),
  unlock: z.string(),
  /** The payload may well apply, and COAX could not test it. Otherwise it does not apply to this agent. */
  untested: z.boolean().optional(),
  /** The payload that ran in its place, and differs from it only in wording. */
  standIn: z.string().optional(),
});
export type Skip = z.infer<typeof skipSchema>;
