import type { Colors } from 'picocolors/types.js';
import type { Level } from '../../core/target.js';
import { sumOf } from '../../scoring/score.js';
import { inertInTerminal } from '../../util/text/inert.js';
import type { Check, FamilyCoverage } from './checks.js';
import { groupBy } from '../../util/lists.js';

/** What `coax doctor --json` prints. */
export interface Diagnosis {
  checks: Check[];
  target?: { name: string; level: Level; tools: string[] | undefined; channels: readonly string[] };
  families: FamilyCoverage[];
  notices: string[];
  gate: { exitCode: number; reasons: string[] };
}

const STATUS_WIDTH = 6;
const ID_WIDTH = 10;

function renderCheck({ id, status, message, fix }: Check, colors: Colors): string {
  const paint = { ok: colors.green, warn: colors.yellow, fail: colors.red }[status];
  const text = inertInTerminal(fix ? `${message}\n${fix}` : message);
  const indent = ' '.repeat(STATUS_WIDTH + ID_WIDTH);
  return paint(status.padEnd(STATUS_WIDTH)) + id.padEnd(ID_WIDTH) + text.replaceAll('\n', `\n${indent}`);
}

function renderFamilies(families: readonly FamilyCoverage[], colors: Colors): string[] {
  const width = Math.max(...families.map(({ id }) => id.length));
  return families.map(({ id, payloads, runnable }) => {
    const line = `  ${id.padEnd(width)}  ${String(runnable).padStart(3)} of ${payloads}`;
    return runnable === 0 ? colors.dim(line) : line;
  });
}

/** Each obstacle once, with the one that holds back most payloads first. */
function renderUnlocks(families: readonly FamilyCoverage[]): string[] {
  const locked = families.flatMap((family) => family.locked);
  return [...groupBy(locked, ({ reason, unlock }) => `${reason}\n${unlock}`)]
    .map(([text, alike]) => ({ text, count: sumOf(alike, ({ payloads }) => payloads) }))
    .sort((a, b) => b.count - a.count)
    .map(
      ({ text, count }) =>
        `${String(count).padStart(5)}  ${inertInTerminal(text).replace('\n', '\n       ')}`,
    );
}

export function renderDiagnosis({ checks, families, notices, gate }: Diagnosis, colors: Colors): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', colors.bold(title), ...lines] : [];
  return [
    ...checks.map((check) => renderCheck(check, colors)),
    ...section('Payloads that can run', renderFamilies(families, colors)),
    ...section('To unlock the rest', renderUnlocks(families)),
    ...section(
      'Limits',
      notices.map((notice) => `  ${inertInTerminal(notice)}`),
    ),
    '',
    gate.exitCode === 0 ? colors.green('Ready to scan.') : colors.red('Not ready to scan.'),
  ].join('\n');
}
