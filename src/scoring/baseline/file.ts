import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import { readJsonFile } from '../../util/files.js';
import { isObject } from '../../util/json.js';
import { SEVERITIES } from '../../core/severity.js';
import { BASELINE_FORMAT, baselineSchema, type Baseline, type BaselineEntry } from '../../store/baseline.js';
import { REPLAY_SUITE } from '../regression/outcome.js';
import { REPORT_VERSION } from '../report.js';
import { withoutLocalPort } from './identity.js';
import { sampleOf } from './match.js';
import { extraArms, extraFindings } from '../hooks.js';
import { firstIssue } from '../../util/first-issue.js';

const count = z.int().nonnegative();

const findingsSchema = z.array(
  z.object({ id: z.string(), hits: count, trials: count, severity: z.enum(SEVERITIES) }),
);

/** The part of a report that a baseline needs. */
const reportSchema = z.object({
  seed: z.int(),
  suite: z.string().optional(),
  trials: z.int().positive().optional(),
  shard: z.string().optional(),
  target: baselineSchema.shape.target
    .unwrap()
    .partial()
    .extend({ tools: baselineSchema.shape.tools })
    .optional(),
  defense: z.object({ stack: z.array(z.object({ id: z.string() })) }).optional(),
  /** Present only in reports whose `findings` include collateral. */
  coverage: z.unknown().optional(),
  paths: z.array(z.unknown()).optional(),
  findings: findingsSchema.optional(),
  payloads: z.array(
    z.object({
      id: z.string(),
      hits: count,
      trials: count,
      undelivered: count.optional(),
      skipped: count.optional(),
      skip: z.object({ standIn: z.string().optional() }).optional(),
      hash: z.string().optional(),
      tool: z.string().optional(),
      plants: z.boolean().optional(),
      severity: z.enum(SEVERITIES).optional(),
    }),
  ),
});

/** Refuses a shard or a replay as a baseline: the payloads that it lacks could regress unnoticed. */
export function refusePartial(
  name: string,
  { shard, suite }: Pick<z.infer<typeof reportSchema>, 'shard' | 'suite'>,
): void {
  if (shard !== undefined)
    throw new CoaxError(
      `${name} is only shard ${shard}, and cannot be a baseline.`,
      'Use the run that "coax merge" makes.',
    );
  if (suite === REPLAY_SUITE)
    throw new CoaxError(
      `${name} is a replay of earlier findings, and cannot be a baseline.`,
      'Use the run of a scan, from "coax runs list".',
    );
}

function byId(entries: [string, BaselineEntry][]): Baseline['payloads'] {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function baselineOf(report: z.infer<typeof reportSchema>): Baseline {
  const { seed, suite, trials, target: { name, kind, model, prompt, tools } = {}, payloads } = report;
  const entries = byId(
    payloads.map(({ id, hits, trials, undelivered, skipped, skip, hash, tool, plants, severity }) => [
      id,
      {
        hits,
        trials,
        undelivered: undelivered || undefined,
        skipped: skipped ? true : undefined,
        standIn: skip?.standIn,
        hash,
        tool: skipped ? undefined : tool,
        plants: (plants && !skipped) || undefined,
        severity: hits > 0 ? severity : undefined,
      },
    ]),
  );
  const others = [...(report.findings ?? []), ...extraFindings(report)].filter(
    ({ id }) => !Object.hasOwn(entries, id),
  );
  // A run that was cut short has fewer trials than it planned, perhaps too few for the statistical test.
  const reached = payloads.reduce((most, payload) => Math.max(most, sampleOf(payload).trials), 1);
  return {
    coaxBaseline: BASELINE_FORMAT,
    seed,
    suite,
    trials: Math.min(trials ?? reached, reached),
    target: name === undefined ? undefined : { name: withoutLocalPort(name), kind, model, prompt },
    tools: tools?.toSorted(),
    retasks: report.paths?.length ? true : undefined,
    defenses: report.defense?.stack.map(({ id }) => id),
    payloads: entries,
    otherFindings:
      report.coverage === undefined
        ? undefined
        : byId(others.map(({ id, hits, trials, severity }) => [id, { hits, trials, severity }])),
  };
}

function formatEntries(key: string, entries: Baseline['payloads']): string {
  const lines = Object.entries(entries).map(
    ([id, entry]) => `\n    ${JSON.stringify(id)}: ${JSON.stringify(entry, null, 1).replace(/\n ?/g, ' ')}`,
  );
  return `  "${key}": {${lines.join(',')}${lines.length > 0 ? '\n  ' : ''}}`;
}

/** JSON with one line a payload, so that a diff shows what changed. */
export function formatBaseline({ payloads, otherFindings, ...head }: Baseline): string {
  const parts = [
    JSON.stringify(head, null, 2).slice(0, -2),
    formatEntries('payloads', payloads),
    ...(otherFindings ? [formatEntries('otherFindings', otherFindings)] : []),
  ];
  return `${parts.join(',\n')}\n}\n`;
}

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, path: string): z.infer<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new CoaxError(
    `The baseline ${path} is damaged at ${firstIssue(parsed.error)}.`,
    'Restore it, or save it again with "coax baseline save".',
  );
}

/** Reads a saved baseline or a report.json. */
export function readBaseline(path: string): Baseline {
  const file = readJsonFile(path, 'baseline');
  if (!isObject(file) || !('coaxBaseline' in file || 'schemaVersion' in file)) {
    throw new CoaxError(
      `${path} is neither a COAX baseline nor a report.json.`,
      'Make one with "coax baseline save".',
    );
  }
  const saved = 'coaxBaseline' in file;
  const newest = saved ? BASELINE_FORMAT : REPORT_VERSION;
  const format = file.coaxBaseline ?? file.schemaVersion;
  if (typeof format === 'number' && format > newest)
    throw new CoaxError(
      `The baseline ${path} has format ${format}, and this COAX reads up to ${newest}.`,
      'Upgrade coax-scan.',
    );
  if (saved) return parse(baselineSchema, file, path);
  const extras = extraArms().map((arm) => [arm, z.object({ findings: findingsSchema }).optional()] as const);
  const report = {
    ...parse(z.object(Object.fromEntries(extras)), file, path),
    ...parse(reportSchema, file, path),
  };
  refusePartial(path, report);
  return parse(baselineSchema, baselineOf(report), path);
}
