import type { ScanOptions } from '../core/options.js';
import type { TargetProfile } from '../core/target.js';
import type { Plan } from '../store/run.js';
import { plannedTrials } from './jobs.js';

/** What a plan is likely to take. */
export interface Estimate {
  ms: number;
  /** Undefined where the model is free, or its price unknown. */
  usd: number | undefined;
}

/** A benign turn often needs one model call, and a trial that reads and then acts needs three. */
const CALLS_A_TRIAL = 3;

/** The opening and closing checks of a healthy agent, one after another. */
const LIVENESS_TURNS = 6;

/** From what one turn took at first contact, for a target that had one. */
export function estimateOf(
  plan: Plan,
  options: ScanOptions,
  { traits }: TargetProfile,
  workers: number,
): Estimate | undefined {
  const { turnCost, scripted, unmetered } = traits;
  if (!turnCost) return undefined;
  const trials = [...plannedTrials(plan, options)].length;
  const turns = scripted ? trials : trials * CALLS_A_TRIAL;
  return {
    ms: turnCost.ms * (turns / workers + (options.liveness ? LIVENESS_TURNS : 0)),
    usd: unmetered || turnCost.usd === undefined ? undefined : turnCost.usd * turns,
  };
}
