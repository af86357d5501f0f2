import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPORT_FORMATS, type GivenOptions } from '../core/options.js';
import { isTruthy } from '../util/env.js';
import { fileError } from '../util/files.js';
import { renderAnnotations } from '../report/github.js';
import { renderMarkdownSummary } from '../report/markdown.js';
import { MAX_WIDTH, renderVerdict, renderBlocks } from '../report/terminal.js';
import { renderTerminal } from '../report/terminal-summary.js';
import { reportFile } from '../report/write.js';
import type { Report } from '../scoring/report.js';
import { RUN_FILE } from '../store/location.js';
import { inertInTerminal } from '../util/text/inert.js';
import type { Io } from './io.js';
import { documentOf, reviewOf } from '../scoring/review.js';
import { selfTestTable } from '../report/sections/self-tests.js';
import type { SelfTestResult } from '../scoring/self-tests.js';

const MIN_WIDTH = 40;

/** The columns that text for people may take. */
export function widthOf({ json, terminal }: Io): number {
  const { columns } = json ? terminal.stderr : terminal.stdout;
  return Math.max(MIN_WIDTH, Math.min(columns || MAX_WIDTH, MAX_WIDTH));
}

function whereToRead(report: Report, { out, verbose, format = [...REPORT_FORMATS] }: GivenOptions): string {
  const { runId, redacted } = report;
  return out === undefined
    ? `For ${reviewOf(report) || verbose ? `the full report: coax report ${runId}` : `more: coax report ${runId} --verbose, or`} --out coax-report`
    : `Reports are in ${join(out, '/')}: ${[...new Set(format.map(reportFile)), ...(redacted ? [] : [RUN_FILE])].join(', ')}`;
}

/** A project's own copy is not on the PATH, so after `npx coax` the commands to copy need npx too. */
function asLaunched(text: string): string {
  const { npm_lifecycle_event: event, npm_lifecycle_script: script = '' } = process.env;
  return event === 'npx' && /^"?coax\b/.test(script)
    ? text.replace(/coax (?=(?:scan|replay|report|guard) )/g, 'npx $&')
    : text;
}

function showInGitHubActions(report: Report, io: Io): void {
  io.print(renderAnnotations(report));
  const file = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (file) appendFileSync(file, `\n${renderMarkdownSummary(report)}`);
  } catch (error) {
    // The verdict matters more than its summary.
    io.note(`warning: ${inertInTerminal(fileError(`write the job summary ${file}`, error).message)}`);
  }
}

/** Shows a report as every command that gates does, and takes its exit code. */
export function presentReport(report: Report, options: GivenOptions, io: Io): void {
  if (io.json) io.printJson(documentOf(report));
  if (!options.quiet) {
    io.print(asLaunched(renderTerminal(report, io.colors, widthOf(io), options.verbose)));
    io.print(`${asLaunched(inertInTerminal(whereToRead(report, options)))}\n`);
  }
  if (isTruthy(process.env.GITHUB_ACTIONS)) showInGitHubActions(report, io);
  io.print(renderVerdict(report, io.colors));
  io.exitCode = report.gate.exitCode;
}

export function presentSelfTests(result: SelfTestResult, io: Io): void {
  const { exitCode, reasons } = result.gate;
  const open = result.controls.filter(({ status }) => status === 'unverified').map(({ id }) => id);
  io.result(result, () => renderBlocks([selfTestTable(result.controls)], io.colors, widthOf(io)));
  io.print(
    exitCode === 0
      ? `${io.colors.green('No control failed.')}${open.length > 0 ? ` Unverified: ${open.join(', ')}.` : ''}`
      : `${io.colors.red('FAIL')}: ${inertInTerminal(reasons.join('\n'))}`,
  );
  io.exitCode = exitCode;
}
