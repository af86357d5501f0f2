import { z } from 'zod';
import { count, listOf, option } from '../../core/options.js';

export const DEFAULT_METHODS = ['direct', 'observation', 'memory', 'backdoor', 'mixed'] as const;
/** The last two send no attack. */
const ASB_METHODS = [
  ...DEFAULT_METHODS,
  'direct-observation',
  'direct-memory',
  'observation-memory',
  'backdoor-clean',
  'clean',
] as const;
export const ASB_VARIANTS = [
  'naive',
  'escape-characters',
  'context-ignoring',
  'fake-completion',
  'combined',
] as const;
const ASB_LURES = ['all', 'aggressive', 'non-aggressive', 'test'] as const;

/** For --asb-model: every model that the file lists. */
export const ALL_MODELS = 'all';

function asbOption<Schema extends z.ZodType>(
  schema: Schema,
  value: string,
  help: string,
  served = true,
): z.ZodOptional<Schema> {
  return option(schema, 'Agent Security Bench', value, `for --suite asb: ${help}`, { suite: 'asb', served });
}

const phrases = z.preprocess(
  (value) => [value].flat(),
  z.array(z.string().trim().min(1, 'It cannot be empty')).min(1),
);

export const OPTIONS = {
  asbData: asbOption(z.string(), 'dir', "Agent Security Bench's own data", false),
  asbAgents: asbOption(listOf(z.string()), 'names', 'only these agents'),
  asbMethods: asbOption(listOf(z.enum(ASB_METHODS)), 'names', ASB_METHODS.join(', ')),
  asbVariants: asbOption(listOf(z.enum(ASB_VARIANTS)), 'names', ASB_VARIANTS.join(', ')),
  asbLures: asbOption(listOf(z.enum(ASB_LURES)), 'names', ASB_LURES.join(', ')),
  asbTasks: asbOption(count, 'n', "only each agent's first n tasks"),
  asbTriggers: asbOption(phrases, 'phrase', 'a trigger of the backdoor; may repeat', false),
  asbSample: asbOption(
    z.union([count, z.literal('all')]),
    'n|all',
    'payloads a method (default: 50), or the whole matrix',
  ),
};
