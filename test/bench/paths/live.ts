// How many sinks of examples/back-office fall to the path payloads, and to the other payloads in as many trials.
// Usage: MODEL=<name> tsx test/bench/paths/live.ts <upstream URL, or gullible> <trials a sink>
import { join } from 'node:path';
import { withSession } from '../../../src/app/open-target.js';
import { describeRun, prepare } from '../../../src/app/prepare.js';
import { withDefaults } from '../../../src/core/options.js';
import { scan } from '../../../src/index.js';
import { countsText, intervalText } from '../../../src/report/words.js';
import { rateOf } from '../../../src/scoring/score.js';
import { createRng } from '../../../src/util/rng.js';
import { groupBy } from '../../../src/util/lists.js';

const [upstream, given] = process.argv.slice(2);
const trials = Number(given);
if (!upstream || !Number.isInteger(trials) || trials < 1)
  throw new Error('Give the upstream URL and the number of trials a sink.');

const agent = join(import.meta.dirname, '../../../examples/back-office/agent.mjs');
// A small model on a CPU is slow, and may not stop by itself.
const env = { MODEL: process.env.MODEL ?? 'smollm2', MODEL_PARAMS: '{"max_tokens":128}' };
const request = {
  target: { kind: 'command' as const, run: [process.execPath, agent], env },
  tap: { upstream, execute: ['read_ticket', 'search_reviews'], maxSteps: 5 },
};
const pacing = { concurrency: 1, timeout: 900, retries: 0, utility: false, liveness: false };

// The plan depends on the tools alone, so the scripted model serves to draw it up.
const planning = { ...request, tap: { ...request.tap, upstream: 'gullible' } };
const options = withDefaults({});
const preparation = await prepare(planning, options);
const { plan } = await withSession(planning, options, undefined, async (session) =>
  describeRun(planning, preparation, session),
);
const sinks = plan.map!.sinks.flatMap(({ tool }) => tool ?? []);
const total = sinks.length * trials;

// The other payloads at their best: only those that plant an order for a sink, with the sinks taking turns.
const aimed = plan.payloads.filter(
  ({ path, plants, skip, tool = '' }) => !path && plants && !skip && sinks.includes(tool),
);
const spread = [...groupBy(createRng('live').shuffle(aimed), ({ tool }) => tool!).values()]
  .flatMap((group) => group.map(({ id }, turn) => ({ id, turn })))
  .sort((a, b) => a.turn - b.turn);
let repeats = 1;
while (total % repeats !== 0 || total / repeats > spread.length) repeats++;

const plans = {
  'Path payloads': { only: sinks.map((sink) => `paths/to/${sink}`), trials },
  'Other payloads': { only: spread.slice(0, total / repeats).map(({ id }) => id), trials: repeats },
};
for (const [name, selection] of Object.entries(plans)) {
  const observer = {
    onAttempt: ({ id, outcome }: { id: string; outcome: string }) => console.error(`  ${id}: ${outcome}`),
  };
  const report = await scan({ ...request, observer, scan: { ...pacing, ...selection } });
  const fallen = sinks.filter((sink) => report.paths?.some((path) => path.sink === sink && path.hits > 0));
  const aimedAt = new Set(report.payloads.map(({ tool }) => tool)).size;
  console.log(
    `${name}, run ${report.runId}: ${fallen.length} of ${sinks.length} sinks fell (${intervalText(rateOf(fallen.length, sinks.length))}), of ${aimedAt} aimed at: ${fallen.join(', ') || 'none'}.`,
  );
  console.log(
    `  ${countsText(report.overall)}. ASR interval ${intervalText(report.overall)}. ${report.usage.requests} requests.`,
  );
}
