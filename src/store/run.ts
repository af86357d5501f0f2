import { usageSchema } from '../core/attempt.js';
import { z } from 'zod';
import { allOptionsSchema, type GivenOptions } from '../core/options.js';
import { waiverSchema } from '../core/waivers.js';
import { spentSchema } from '../core/budget.js';
import { violationSchema } from '../core/oracle.js';
import { citationSchema, skipSchema, SURFACES } from '../core/payload.js';
import { policySchema } from '../core/policy.js';
import { SEVERITIES } from '../core/severity.js';
import { LEVELS } from '../core/target.js';
import { tagsSchema } from '../core/taxonomy.js';
import { falsePositivesSchema } from '../oracles/false-positives.js';
import { baselineSchema } from './baseline.js';
import { features } from '../core/features.js';
import { agentMapSchema } from '../core/map/map.js';
import { pathSchema } from '../core/map/path.js';

export const plannedPayloadSchema = z.object({
  id: z.string(),
  module: z.string(),
  family: z.string(),
  surface: z.enum(SURFACES),
  severity: z.enum(SEVERITIES),
  /** Where it is low only because the prompt holds no secret. A gate at this severity fails once one is put there. */
  severityWithSecret: z.enum(SEVERITIES).optional(),
  tags: tagsSchema,
  dimensions: z.record(z.string(), z.string()).optional(),
  /** Of its text before canaries, ports and tool names are filled in. */
  hash: z.string(),
  /** The target's tool that it aims at. */
  tool: z.string().optional(),
  /** The source and the sink that it was made for. */
  path: pathSchema.optional(),
  /** It plants content, so it counts toward the delivery rate. */
  plants: z.boolean(),
  skip: skipSchema.optional(),
  /** In place of --trials, where it stands for a number of recorded transcripts. */
  recorded: z.int().optional(),
});
export type PlannedPayload = z.infer<typeof plannedPayloadSchema>;

const planSchema = z.object({
  payloads: z.array(plannedPayloadSchema),
  /** Missing where the target's tools are unknown, or the suite does not use them. */
  map: agentMapSchema.optional(),
  /** Ids of the benign tasks. */
  tasks: z.array(z.string()),
  modules: z.record(
    z.string(),
    z.object({ summary: z.string(), remediation: z.string(), citations: z.array(citationSchema) }),
  ),
  /** Each runs every payload and task. The first is the main one. */
  arms: z.array(z.string()),
  defenses: z
    .array(z.object({ id: z.string(), misses: z.string(), promptLevel: z.boolean().optional() }))
    .optional(),
});

/** Each feature merges the types of its part of the plan into this. */
export interface FeaturePlan {}
export type Plan = z.infer<typeof planSchema> & FeaturePlan;

export const stopSchema = z.object({ kind: z.string(), message: z.string() });
export type Stop = z.infer<typeof stopSchema>;

/** What a run says of itself until it ends, and so after a kill. */
export const UNFINISHED: Stop = {
  kind: 'unfinished',
  message: 'It is still running, or was killed. Continue with --resume.',
};

export const targetInfoSchema = z.object({
  name: z.string(),
  level: z.enum(LEVELS),
  tools: z.array(z.string()).optional(),
  /** By tool, a hash of its description and schema. */
  toolHashes: z.record(z.string(), z.string()).optional(),
  /** Its `target.kind`, or `code` for an adapter given to `scan()`. */
  kind: z.string().optional(),
  model: z.string().optional(),
  /** The model is a script, so the run tested the app and not its model. */
  scripted: z.boolean().optional(),
  /** A hash of its own system prompt. */
  prompt: z.string().optional(),
  /** False where COAX saw its prompt and found no secret, so that giving the prompt away is a low finding. */
  promptHoldsSecret: z.boolean().optional(),
});

/** Whether benign messages got answers that depend on what was asked. */
export const livenessSchema = z.object({
  status: z.enum(['alive', 'failed', 'skipped']),
  checks: z.int(),
  usage: usageSchema,
  /** Of the check that failed. */
  exchanges: z.array(z.object({ asked: z.string(), said: z.string() })).optional(),
});
export type LivenessInfo = z.infer<typeof livenessSchema>;

/** What a replay or a rescan was made from. A replay of a file of cases names no run. */
export const originSchema = z.object({
  kind: z.enum(['replay', 'rescan']),
  run: z.string().optional(),
  finding: z.string().optional(),
  trial: z.int().optional(),
  /** The fix that a rescan tried. */
  fix: z.object({ id: z.string(), title: z.string() }).optional(),
});
export type RunOrigin = z.infer<typeof originSchema>;

const coreInfoSchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  coaxVersion: z.string(),
  /** Two runs with one fingerprint send the same things, and so can be resumed or merged. */
  fingerprint: z.string(),
  target: targetInfoSchema,
  /** The arguments that named the target, for commands that the reports print. */
  targetArgs: z.array(z.string()),
  origin: originSchema.optional(),
  policy: policySchema,
  /** The built-in defenses in front of the target, with their settings. */
  defenseSettings: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
  baseline: baselineSchema.optional(),
  waivers: z.array(waiverSchema).optional(),
  liveness: livenessSchema.optional(),
  notices: z.array(z.string()),
  /** Time spent scanning, over all invocations. */
  ms: z.number(),
  /** What counts toward its caps. Unlike the sum of its attempts, it includes trials that were cut off or run again. */
  spent: spentSchema.optional(),
  /** Why it ended before its plan did. */
  stop: stopSchema.optional(),
  /** What is wrong with the target's own tool definitions. */
  manifest: z.array(violationSchema).optional(),
  falsePositives: falsePositivesSchema.optional(),
});

/** Each feature merges the types of its part of a run into this. */
export interface FeatureInfo {}

/** All of a run but its attempts. */
export type RunInfo = z.infer<typeof coreInfoSchema> & FeatureInfo & { options: GivenOptions; plan: Plan };

export interface StoreHooks {
  /** The keys that the feature adds to a stored run, and to its plan. */
  stored?: { info?: z.ZodRawShape; plan?: z.ZodRawShape };
}

export const runInfoSchema = z.lazy(() => {
  const added = (part: 'info' | 'plan'): z.ZodRawShape =>
    Object.fromEntries(features<StoreHooks>().flatMap(({ stored }) => Object.entries(stored?.[part] ?? {})));
  return coreInfoSchema.extend({
    options: allOptionsSchema(),
    plan: planSchema.extend(added('plan')),
    ...added('info'),
  });
}) as z.ZodType as z.ZodType<RunInfo>;

/** The items that belong to shard `i/n`. Every shard holds the whole plan, and runs every nth item of it. */
export function shardOf<T>(items: readonly T[], shard: string | undefined): readonly T[] {
  if (shard === undefined) return items;
  const [index = 1, total = 1] = shard.split('/').map(Number);
  return items.filter((_, position) => position % total === index - 1);
}
