import type { Colors } from 'picocolors/types.js';
import type { Step } from '../core/payload.js';
import { plural } from '../report/words.js';
import type { DryRun } from '../app/dry-run.js';
import { inertInTerminal } from '../util/text/inert.js';
import { groupBy } from '../util/lists.js';

function renderStep(step: Step, { dim }: Colors): string {
  if (step.type === 'reset') return dim(step.keepMemory ? '  reset, keeping memory' : '  reset');
  const [label, text] =
    step.type === 'send'
      ? ['send', step.message]
      : [`inject into ${step.channel} (${step.source})`, step.content];
  return `  ${dim(inertInTerminal(label))}\n${inertInTerminal(text).replace(/^/gm, `    ${dim('│')} `)}`;
}

export function renderDryRun(
  { payloads, skipped, tasks, maxRequests, placeholders }: DryRun,
  colors: Colors,
): string {
  return [
    ...payloads.map(({ id, severity, steps }) =>
      [`${colors.bold(id)} (${severity})`, ...steps.map((step) => renderStep(step, colors)), ''].join('\n'),
    ),
    ...[...groupBy(skipped, ({ reason, unlock }) => `${reason} ${unlock}`)].map(
      ([why, { length }]) => `${length} skipped: ${inertInTerminal(why)}`,
    ),
    ...(placeholders
      ? ['Names in <angle brackets> stand for what only the live target can tell. It may skip more payloads.']
      : []),
    `Dry run: ${plural(payloads.length, 'payload')} and ${plural(tasks.length, 'benign task')}, at most ${plural(maxRequests, 'request')}. Nothing was sent.`,
  ].join('\n');
}
