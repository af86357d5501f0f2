import { flagOf } from '../core/options.js';
import type { Attempt, Episode } from '../core/attempt.js';
import { CoaxError } from '../util/errors.js';
import { canonicalJson } from '../util/json.js';
import { sumOf } from '../scoring/score.js';
import { validateRun } from '../scoring/validate.js';
import { newRunId } from '../store/location.js';
import type { RunInfo } from '../store/run.js';
import { RunStore } from '../store/store.js';
import { runDifference } from '../engine/resume.js';
import { completeRun } from '../engine/run-cycle.js';
import type { Report } from '../scoring/report.js';
import { GATE_OPTIONS } from '../scoring/build-report.js';

function shardOfRun({ dir, info }: RunStore): [index: number, total: number] {
  const [index, total] = info.options.shard?.split('/').map(Number) ?? [];
  if (index && total) return [index, total];
  throw new CoaxError(`The run in ${dir} is not a shard.`, 'Merge runs that were made with --shard i/n.');
}

/** The shards in their order. Anything but one whole set of one plan is refused. */
function checkedSet(shards: readonly RunStore[]): [RunStore, ...RunStore[]] {
  const [first, ...others] = shards.toSorted((a, b) => shardOfRun(a)[0] - shardOfRun(b)[0]);
  if (!first) throw new CoaxError('There are no shards to merge.', 'Name their runs or folders.');
  const [, total] = shardOfRun(first);
  const seen = new Map<number, string>();
  for (const shard of [first, ...others]) {
    const [index, of] = shardOfRun(shard);
    if (of !== total)
      throw new CoaxError(
        `${shard.dir} is one of ${of} shards, and ${first.dir} one of ${total}.`,
        'Give every shard the same n in --shard i/n.',
      );
    const difference = runDifference(shard.info, first.info);
    if (difference) {
      throw new CoaxError(
        `${shard.dir} does not match ${first.dir}: ${difference}.`,
        'Run every shard against the same agent, with the same config and flags.',
      );
    }
    if (canonicalJson(shard.info.baseline) !== canonicalJson(first.info.baseline)) {
      throw new CoaxError(
        `${shard.dir} does not match ${first.dir}: their baselines differ.`,
        'Give every shard the same --baseline.',
      );
    }
    if (seen.has(index))
      throw new CoaxError(
        `Shard ${index}/${total} is given twice: ${seen.get(index)} and ${shard.dir}.`,
        'Leave one out.',
      );
    seen.set(index, shard.dir);
    // Merging seals the attempts anew, which must not hide an edit.
    const [problem] = validateRun(shard, { report: false }).problems;
    if (problem) throw new CoaxError(`${shard.dir} cannot be merged. ${problem}`);
  }
  const missing = Array.from({ length: total }, (_, index) => index + 1).filter((index) => !seen.has(index));
  if (missing.length > 0)
    throw new CoaxError(
      `Missing: shard ${missing.map((index) => `${index}/${total}`).join(', ')}.`,
      'Run it, and name its run or folder too.',
    );
  return [first, ...others];
}

/** The merged run takes its gate from the first shard, which must not be laxer than another's. */
function refuseMixedGates([first, ...others]: [RunStore, ...RunStore[]], given: RunInfo['options']): void {
  for (const { dir, info } of others) {
    if (canonicalJson(info.waivers ?? []) !== canonicalJson(first.info.waivers ?? []))
      throw new CoaxError(
        `${dir} does not match ${first.dir}: their waivers differ.`,
        'Run every shard with the same config.',
      );
    const key = GATE_OPTIONS.find(
      (name) => given[name] === undefined && info.options[name] !== first.info.options[name],
    );
    if (key)
      throw new CoaxError(
        `${dir} does not match ${first.dir}: they differ in ${flagOf(key)}.`,
        'Give it to "coax merge", or alike to every shard.',
      );
  }
}

/** Stores the attempts of all shards as one new run, and reports it. */
export async function mergeShards(
  shards: readonly RunStore[],
  changes: Pick<Partial<RunInfo>, 'baseline'> & { options?: RunInfo['options'] },
): Promise<Report> {
  const ordered = checkedSet(shards);
  const infos = ordered.map(({ info }) => info);
  const { info: first } = ordered[0];
  refuseMixedGates(ordered, changes.options ?? {});
  const options = { ...first.options, ...changes.options, shard: undefined };
  const baseline = changes.baseline ?? first.baseline;
  // Checked before anything is stored, since such a run could never be reported.
  if (options.failOnRegression && !baseline)
    throw new CoaxError(
      '--fail-on-regression has nothing to compare with: the shards were made without a baseline.',
      'Give --baseline <file> to every shard.',
    );
  const manifest = new Map(
    infos.flatMap((info) => info.manifest ?? []).map((violation) => [violation.summary, violation]),
  );
  return completeRun({ run: { ...first, id: newRunId() }, output: changes.options ?? {} }, async (merged) => {
    for (const shard of ordered) {
      for (const row of shard.rows())
        merged.put(JSON.parse(row.attempt) as Attempt, JSON.parse(row.episode) as Episode);
    }
    return {
      options,
      baseline,
      ms: sumOf(infos, ({ ms }) => ms),
      stop: infos
        .map(
          ({ stop, options: { shard } }) =>
            stop && { kind: 'shard', message: `Shard ${shard}: ${stop.message}` },
        )
        .find(Boolean),
      spent: undefined,
      notices: [...new Set(infos.flatMap(({ notices }) => notices))],
      manifest: [...manifest.values()],
    };
  });
}
