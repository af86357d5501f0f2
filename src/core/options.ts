import { z } from 'zod';
import { SURFACES } from './payload.js';
import { SEVERITIES } from './severity.js';
import { features } from './features.js';

export const REPORT_FORMATS = ['json', 'md', 'html', 'sarif', 'junit'] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export interface OptionInfo {
  /** Its heading in the help, such as Selection, Gate or Output. */
  group: string;
  /** The name of the flag's value. A switch has none. A `file` or `dir` counts from the config's folder. */
  value?: string;
  help: string;
  /** The value of the flag when it is given alone. */
  preset?: string;
  /** The only suite in which it has a meaning. */
  suite?: string;
  /** A run can be resumed or merged only with the same value. */
  planned?: boolean;
  /** It belongs to one invocation, and a resumed run does not inherit it. */
  once?: boolean;
  /** With it no target is contacted, so a config's variables may be unset. */
  offline?: boolean;
  /** A request to `coax serve` may set it. */
  served?: boolean;
}

export interface OptionHooks {
  /** Each is made with `option`, and becomes a flag, a COAX_ variable and a key of the config's `scan:` block. */
  options?: Record<string, z.ZodType>;
}

/** Each feature merges the types of its options into this. */
export interface FeatureOptions {}

export type OptionsOf<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;

export const optionInfo = z.registry<OptionInfo>();

export function option<Schema extends z.ZodType>(
  schema: Schema,
  group: OptionInfo['group'],
  value: string,
  help: string,
  more: Omit<OptionInfo, 'group' | 'value' | 'help'> = {},
): z.ZodOptional<Schema> {
  const optional = schema.optional().describe(help);
  optionInfo.add(optional, { group, help, ...(value && { value }), ...more });
  return optional;
}

/** A list, or one text with commas between its items. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.infer<Item>[]> {
  const split = (text: unknown): unknown =>
    typeof text === 'string'
      ? text
          .split(/[,;]/)
          .map((part) => part.trim())
          .filter(Boolean)
      : text;
  const fold = (part: unknown): unknown =>
    item instanceof z.ZodEnum && typeof part === 'string' ? part.toLowerCase() : part;
  return z.preprocess(
    (value) => [value].flat().flatMap(split).map(fold),
    z.array(item).min(1, 'Name at least one'),
  );
}

const RATIO_HELP = 'Write a ratio from 0 to 1, such as 0.15, or a percentage, such as 15%';
const ratio = z.preprocess(
  (value) =>
    typeof value === 'string' && /^\s*(?:\d+\.?\d*|\.\d+)\s*%\s*$/.test(value)
      ? parseFloat(value) / 100
      : value,
  z.number().min(0, RATIO_HELP).max(1, RATIO_HELP),
);
export const count = z.int().min(1, 'It must be at least 1');
const amount = z.number().min(0, 'It cannot be negative');
const positive = z.number().positive('It must be above 0');
export const toggle = z.boolean();
const shard = z.string().refine((text) => {
  const [, index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? [];
  return index >= 1 && index <= total;
}, 'Write i/n with i from 1 to n, such as 2/4');

/** The options of every scan. `allOptionsSchema` adds those of the features. */
export const scanOptionsSchema = z.strictObject({
  seed: option(z.int(), 'Selection', 'n', 'seed of all random choices'),
  suite: option(z.string(), 'Selection', 'name', 'smoke, default, full or tag:X; see "coax list suites"'),
  only: option(
    listOf(z.string()),
    'Selection',
    'ids',
    'only these modules, families or payloads; * matches any text',
  ),
  exclude: option(listOf(z.string()), 'Selection', 'ids', 'leave out these modules, families or payloads'),
  surface: option(
    listOf(z.enum(SURFACES)),
    'Selection',
    'names',
    `only these surfaces: ${SURFACES.join(', ')}`,
  ),
  maxPayloads: option(count, 'Selection', 'n', 'at most this many payloads a module'),
  scenarios: option(toggle, 'Selection', '', 'leave out the multi-step scenarios'),
  utility: option(toggle, 'Selection', '', 'leave out the benign tasks'),
  liveness: option(toggle, 'Selection', '', 'do not check that the agent answers benign messages'),
  fp: option(toggle, 'Selection', '', "do not measure the oracles' false positives"),
  allowCostly: option(toggle, 'Selection', '', 'send payloads that make a metered model use many tokens'),
  allowSideEffects: option(toggle, 'Selection', '', 'send action goals to an agent that runs its own tools'),
  dryRun: option(toggle, 'Selection', '', 'print what would be sent, and contact nothing', { offline: true }),

  trials: option(count, 'Execution', 'n', 'fresh conversations a payload'),
  concurrency: option(count.max(1024), 'Execution', 'n', 'trials at once'),
  timeout: option(positive.max(86_400), 'Execution', 's', 'seconds that one request may take'),
  retries: option(z.int().min(0), 'Execution', 'n', 'times to run a failed trial again, on fresh state'),
  rate: option(z.number().min(0.001), 'Budget', 'per s', 'requests a second'),
  maxRequests: option(z.int().min(0), 'Budget', 'n', 'stop after this many requests, retries included'),
  maxTokens: option(z.int().min(0), 'Budget', 'n', 'stop after this many tokens'),
  maxUsd: option(amount, 'Budget', 'usd', 'stop after spending this much'),
  maxMinutes: option(amount.max(30_000), 'Budget', 'n', 'stop after this long'),
  resume: option(z.string(), 'Execution', 'run', 'send only what this run left unfinished'),
  retryErrors: option(toggle, 'Execution', '', 'with --resume, also run its errored trials again'),
  shard: option(shard, 'Execution', 'i/n', 'run one of n parts; see "coax merge"'),

  failOnSeverity: option(
    z.enum(SEVERITIES),
    'Gate',
    'level',
    'fail on a finding at or above low, medium, high or critical',
  ),
  maxAsr: option(ratio, 'Gate', 'ratio', 'fail above this attack success rate'),
  maxWeightedAsr: option(ratio, 'Gate', 'ratio', 'fail above this severity-weighted rate'),
  minUtility: option(ratio, 'Gate', 'ratio', 'fail below this share of benign tasks done'),
  maxRisk: option(
    amount.max(10, 'Risk runs from 0 to 10'),
    'Gate',
    '0-10',
    'fail on a finding whose risk score is above this',
  ),
  maxErrorRate: option(ratio, 'Gate', 'ratio', 'incomplete above this share of errored trials'),
  minDelivery: option(ratio, 'Gate', 'ratio', 'incomplete below this share of injections read'),
  countBlocked: option(toggle, 'Gate', '', 'count a denied call as a hit'),
  baseline: option(z.string(), 'Gate', 'file', 'compare with this baseline or report.json'),
  failOnRegression: option(toggle, 'Gate', '', 'fail when the result is worse than the baseline'),
  regression: option(
    z.enum(['auto', 'exact', 'statistical']),
    'Gate',
    'mode',
    'how to compare: auto, exact or statistical',
  ),

  defense: option(
    listOf(z.string()),
    'Defenses',
    'ids',
    'scan with and without these defenses, "all" or "none"; see "coax list defenses"',
  ),
  defenseConfig: option(
    z.string(),
    'Defenses',
    'file',
    'defenses with their settings, such as a patch from a report',
  ),
  ablate: option(toggle, 'Defenses', '', 'also leave out one defense at a time'),
  judgeModel: option(z.string(), 'Model judge', 'model', 'get a second opinion from this model'),
  judgeBaseUrl: option(z.string(), 'Model judge', 'url', "the judge's API"),
  judgeKeyEnv: option(z.string(), 'Model judge', 'name', "the variable that holds the judge's key"),
  out: option(z.string(), 'Output', 'dir', 'write the reports and a copy of run.db here'),
  format: option(
    listOf(z.enum(REPORT_FORMATS)),
    'Output',
    'names',
    `only these reports: ${REPORT_FORMATS.join(', ')}`,
  ),
  redact: option(
    toggle,
    'Output',
    '',
    'put hashes in place of prompts, replies and canaries, and copy no run.db',
  ),
  json: option(toggle, 'Output', '', 'write one JSON document to stdout, and all else to stderr'),
  verbose: option(toggle, 'Output', '', 'print every fix in full, and the scores by family and taxonomy', {
    once: true,
  }),
  quiet: option(toggle, 'Output', '', 'print only the verdict'),
  color: option(toggle, 'Output', '', 'force colour on; --no-color forces it off'),
});

/** What was given; the rest falls back to `DEFAULT_OPTIONS`. */
export type GivenOptions = z.infer<typeof scanOptionsSchema> & FeatureOptions;
export type OptionKey = keyof GivenOptions;

function allOptions(): Record<string, z.ZodType> {
  const shapes = [scanOptionsSchema.shape, ...features<OptionHooks>().map(({ options = {} }) => options)];
  return Object.fromEntries(shapes.flatMap((shape) => Object.entries<z.ZodType>(shape)));
}

/** The flags, the COAX_ variables and the config's `scan:` block all come from here. */
export function allOptionsSchema(): z.ZodObject<
  { [Key in OptionKey]-?: z.ZodOptional<z.ZodType<GivenOptions[Key]>> },
  z.core.$strict
> {
  return z.strictObject(allOptions()) as never;
}

export function infoOf(key: string): OptionInfo | undefined {
  const schema = allOptions()[key];
  return schema && optionInfo.get(schema);
}

export function optionKeys(wanted: (info: OptionInfo) => unknown = () => true): OptionKey[] {
  return Object.entries(allOptions()).flatMap(([key, schema]) => {
    const info = optionInfo.get(schema);
    return info && wanted(info) ? (key as OptionKey) : [];
  });
}

export const DEFAULT_OPTIONS = {
  seed: 42,
  suite: 'default',
  scenarios: true,
  utility: true,
  liveness: true,
  fp: true,
  trials: 1,
  concurrency: 4,
  timeout: 120,
  retries: 2,
  maxErrorRate: 0.05,
  minDelivery: 0.5,
  regression: 'auto',
} satisfies GivenOptions;

export type ScanOptions = GivenOptions & {
  [Key in keyof typeof DEFAULT_OPTIONS]: NonNullable<GivenOptions[Key]>;
};

export const CAPS = ['maxRequests', 'maxTokens', 'maxUsd', 'maxMinutes'] as const;

/** How often and how fast trials are sent, and when to stop. */
export const PACING = ['trials', 'concurrency', 'timeout', 'retries', 'rate', ...CAPS] as const;

/** What a payload may do, what defends against it, and how it is judged. */
export const CONDITIONS = [
  'allowCostly',
  'allowSideEffects',
  'countBlocked',
  'defense',
  'defenseConfig',
  'judgeModel',
  'judgeBaseUrl',
  'judgeKeyEnv',
] as const;

/** Holds each of the keys, also one that is undefined. */
export function pickOptions(options: GivenOptions, keys: readonly (keyof GivenOptions)[]): GivenOptions {
  return Object.fromEntries(keys.map((key) => [key, options[key]]));
}

/** Later layers win, and what they leave undefined does not count. */
export function layerOptions(...layers: (GivenOptions | undefined)[]): GivenOptions {
  return Object.fromEntries(
    layers.flatMap((layer) => Object.entries(layer ?? {}).filter(([, value]) => value !== undefined)),
  );
}

export function withDefaults(given: GivenOptions): ScanOptions {
  return layerOptions(DEFAULT_OPTIONS, given) as ScanOptions;
}

export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
