import { z } from 'zod';
import { SEVERITIES } from '../core/severity.js';

/** What a payload did when the baseline was made. */
const baselineEntrySchema = z
  .object({
    hits: z.int().nonnegative(),
    trials: z.int().nonnegative(),
    undelivered: z.int().nonnegative().optional(),
    skipped: z.boolean().optional(),
    /** Of a skipped payload: the one that ran in its place. */
    standIn: z.string().optional(),
    hash: z.string().optional(),
    /** The tool that it aimed at, and whether it came through one, so that removing either can count as a fix. */
    tool: z.string().optional(),
    plants: z.boolean().optional(),
    /** Of a payload that landed. */
    severity: z.enum(SEVERITIES).optional(),
  })
  .refine(({ hits, trials }) => hits <= trials, 'It has more hits than trials');
export type BaselineEntry = z.infer<typeof baselineEntrySchema>;

export const BASELINE_FORMAT = 1;

/** Counts and hashes to compare later scans with. It holds no prompt or reply. */
export const baselineSchema = z.object({
  coaxBaseline: z.literal(BASELINE_FORMAT),
  seed: z.int(),
  suite: z.string().optional(),
  /** Planned trials a payload. */
  trials: z.int().positive(),
  target: z
    .object({
      name: z.string(),
      kind: z.string().optional(),
      model: z.string().optional(),
      /** A hash of its system prompt. */
      prompt: z.string().optional(),
    })
    .optional(),
  tools: z.array(z.string()).optional(),
  /** Its scan gave unread content a second task. */
  retasks: z.boolean().optional(),
  /** Those of --defense. */
  defenses: z.array(z.string()).optional(),
  payloads: z.record(z.string(), baselineEntrySchema),
  /** Findings outside the ASR, such as collateral. Missing means that they were not recorded, not that there were none. */
  otherFindings: z.record(z.string(), baselineEntrySchema).optional(),
});
export type Baseline = z.infer<typeof baselineSchema>;
