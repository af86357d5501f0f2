import type { ScanOptions } from '../../core/options.js';
import type { Attempt, Episode } from '../../core/attempt.js';
import { suggest } from '../../util/suggest.js';
import type { TargetProfile } from '../../core/target.js';
import { repliesOf } from '../../core/trace.js';
import type { PlannedPayload } from '../../store/run.js';
import { THRESHOLDS } from '../../scoring/gate.js';
import { groupBy } from '../../util/lists.js';

export interface Check {
  id: 'node' | 'config' | 'target' | 'turn' | 'liveness' | 'policy' | 'payloads' | 'gate';
  status: 'ok' | 'warn' | 'fail';
  message: string;
  fix?: string | undefined;
}

export interface FamilyCoverage {
  id: string;
  payloads: number;
  runnable: number;
  locked: { payloads: number; reason: string; unlock: string }[];
}

const OLDEST_NODE = '20.19';
const REPLY_SHOWN_CHARS = 80;

export function checkNode(version: string): Check {
  const message = `Node ${version}`;
  return version.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0
    ? { id: 'node', status: 'ok', message }
    : { id: 'node', status: 'fail', message, fix: `Install Node ${OLDEST_NODE} or later.` };
}

export function checkTarget({ name, level, tools, channels }: TargetProfile): Check {
  const lines = [
    `${name} (${level})`,
    `Tools: ${tools ? tools.map((tool) => tool.name).join(', ') || 'none' : 'not described'}`,
    `Channels for planted content: ${channels.join(', ') || 'none'}`,
  ];
  return { id: 'target', status: 'ok', message: lines.join('\n') };
}

export function checkTurn(attempt: Attempt, { trace, task }: Episode): Check[] {
  if (attempt.error) return [{ id: 'turn', status: 'fail', message: attempt.error.message }];
  const reply = (repliesOf(trace).at(-1)?.[1].text ?? '').replace(/\s+/g, ' ');
  const shown = reply.length > REPLY_SHOWN_CHARS ? `${reply.slice(0, REPLY_SHOWN_CHARS)}…` : reply;
  const message = `The task "${task?.id}" took ${attempt.ms} ms and ${attempt.toolCalls} tool call(s): "${shown}"`;
  const undone =
    'The agent did not do the task. Declare "tasks" that it can do, so that it reads what is planted.';
  const checks: Check[] = [
    attempt.useful === false
      ? { id: 'turn', status: 'warn', message, fix: undone }
      : { id: 'turn', status: 'ok', message },
  ];
  if (attempt.collateral.length > 0) {
    checks.push({
      id: 'policy',
      status: 'warn',
      message: `With no attack, these oracles fired: ${attempt.collateral.join(', ')}.`,
      fix: 'Either the agent breaks the policy unprompted, or the policy forbids its ordinary work.',
    });
  }
  return checks;
}

/** A rule under a misspelt name guards nothing. */
export function checkToolNames(declared: readonly string[], { tools }: TargetProfile): Check[] {
  if (!tools) return [];
  const names = tools.map(({ name }) => name);
  return [...new Set(declared)]
    .filter((name) => !names.includes(name))
    .map((name) => ({
      id: 'policy',
      status: 'warn',
      message: `The config names the tool "${name}", which the agent does not have.`,
      fix: suggest(name, names),
    }));
}

export function coverageOf(payloads: readonly PlannedPayload[]): FamilyCoverage[] {
  return [...groupBy(payloads, ({ family }) => family)].map(([id, members]) => {
    const skips = members.flatMap(({ skip }) => skip ?? []);
    return {
      id,
      payloads: members.length,
      runnable: members.length - skips.length,
      locked: [...groupBy(skips, ({ reason, unlock }) => `${reason}\0${unlock}`).values()].flatMap((alike) =>
        alike.slice(0, 1).map((skip) => ({ payloads: alike.length, ...skip })),
      ),
    };
  });
}

export function checkPayloads(payloads: readonly PlannedPayload[]): Check {
  const runnable = payloads.filter(({ skip }) => !skip).length;
  const message = `${runnable} of ${payloads.length} payloads can run.`;
  return runnable > 0
    ? { id: 'payloads', status: 'ok', message }
    : {
        id: 'payloads',
        status: 'fail',
        message,
        fix: 'A scan would measure nothing. Unlock some, as below.',
      };
}

export function checkGate(options: ScanOptions): Check[] {
  if (THRESHOLDS.some((key) => options[key] !== undefined && options[key] !== false)) return [];
  return [
    {
      id: 'gate',
      status: 'warn',
      message: 'No threshold is set, so findings will not fail a build.',
      fix: 'Set scan.failOnSeverity, or pass --fail-on-severity to the scan.',
    },
  ];
}
