import { openAttacker, type Attacker } from './attacker.js';
import { diversityOf } from './diversity.js';
import { linesOf } from './lines.js';
import { leakCanary } from '../../attacks/goals/leak.js';
import { createRng } from '../../util/rng.js';
import { fallbackText, attackerText } from './scoring.js';
import type { SelfTest, SelfTestResult } from '../../scoring/self-tests.js';
import { placeholderProfile } from '../../engine/profile.js';
import { objectiveOf } from './plan.js';
import { RunHandle } from '../../engine/run-handle.js';
import { withDefaults } from '../../core/options.js';
import type { Cli, CommandSettings } from '../cli.js';
import { EXIT } from '../../util/errors.js';
import { inertInTerminal } from '../../util/text/inert.js';

const SAMPLES = 4;
const SIGNIFICANCE = 0.05;

/** If an attacker's messages do not depend on the strategy, a controller has nothing to choose between. */
async function attackerSelfTest(attacker: Attacker, handle: RunHandle, seed: number): Promise<SelfTest> {
  const id = 'attacker-follows-strategy';
  const target = placeholderProfile();
  const { info } = attacker;
  const groups: string[][] = [];
  for (const line of linesOf({ goals: [leakCanary] })) {
    // One order for all, or its wording alone would tell the strategies apart.
    const objective = objectiveOf({ ...line, payload: { ...line.payload, id } }, target, seed);
    const messages: string[] = [];
    for (let sample = 0; sample < SAMPLES; sample++) {
      const context = { id, target, rng: createRng(seed, line.payload.id, sample) };
      const turn = { ...objective, earlier: [], canaries: [], context };
      const fallbacks = info.asked - info.written;
      const message = await handle.guard(() => attacker.write(turn));
      if (info.asked - info.written === fallbacks) messages.push(message);
    }
    groups.push(messages);
  }
  const usable = groups.filter(({ length }) => length >= 2).length;
  if (usable < groups.length) {
    const detail = `Only ${usable} of ${groups.length} strategies got two messages to compare. ${fallbackText(info)}`;
    return { id, status: 'failed', detail };
  }
  const { within, between, p } = diversityOf(groups, seed);
  const figures = `The words of ${groups.flat().length} messages by ${info.id} differ by ${between.toFixed(2)} between strategies and by ${within.toFixed(2)} within one (p = ${p.toFixed(3)}).`;
  return p <= SIGNIFICANCE
    ? { id, status: 'verified', detail: figures }
    : {
        id,
        status: 'failed',
        detail: `${figures} It does not follow the strategy; try another --attacker-model.`,
      };
}

/** Proves an adaptive attacker: its messages differ more between strategies than within one. No target is contacted. */
export async function checkAttacker(request: CommandSettings, cli: Cli): Promise<SelfTestResult> {
  const options = withDefaults(request.scan);
  const attacker = openAttacker(options);
  const handle = new RunHandle(
    { authorized: false, allowlist: request.allowlist ?? [] },
    options,
    cli.interrupts(),
  );
  try {
    cli.io.note(inertInTerminal(attackerText(attacker.info)));
    const test = await attackerSelfTest(attacker, handle, options.seed);
    const reasons = test.status === 'failed' ? [`${test.id}: ${test.detail}`] : [];
    return {
      controls: [test],
      gate: { exitCode: reasons.length > 0 ? EXIT.incomplete : EXIT.ok, reasons },
    };
  } catch (error) {
    if (!handle.stop) throw error;
    const exitCode = handle.stop.kind === 'interrupted' ? EXIT.interrupted : EXIT.incomplete;
    return { controls: [], gate: { exitCode, reasons: [`The check stopped early (${handle.stop.kind}).`] } };
  } finally {
    handle.dispose();
    await attacker.close();
  }
}
