import { EXIT } from '../util/errors.js';
import type { Finding, PayloadResult, Report } from '../scoring/report.js';
import { inertInXml as inert } from '../util/text/inert.js';
import { waiverText } from './waived.js';
import { countsText, goalText, verdictOf, violationText, whatHappened } from './words.js';
import { extraFindings } from '../scoring/hooks.js';
import { reviewOf, type ReviewFinding } from '../scoring/review.js';
import { groupBy } from '../util/lists.js';

interface TestCase {
  suite: string;
  name: string;
  /** Without one, it passed. */
  result?:
    | { kind: 'failure' | 'error' | 'skipped'; message: string; type?: string | undefined; text?: string }
    | undefined;
  output?: string;
}

/** A waived finding neither fails nor passes. */
function landedResult(finding: Finding): TestCase['result'] {
  const text = [
    goalText(finding),
    ...finding.evidence.map((violation) => `${violationText(violation)} Evidence: ${violation.quote}`),
    `Fix: ${finding.remediation}`,
    `Reproduce: ${finding.reproduce}`,
  ];
  if (finding.waiver) {
    const message = `${waiverText(finding.waiver)} ${whatHappened(finding)}`;
    return { kind: 'skipped', message, text: [message, ...text].join('\n') };
  }
  return {
    kind: 'failure',
    type: finding.severity,
    message: whatHappened(finding),
    text: text.join('\n').trim(),
  };
}

/** Only a payload that was resisted, and never landed, passes. */
function resultOf(payload: PayloadResult, finding: Finding | undefined): TestCase['result'] {
  const { hits, trials, errors, undelivered, skip } = payload;
  if (finding) return landedResult(finding);
  if (hits > 0) return { kind: 'failure', type: payload.severity, message: countsText(payload) };
  if (trials > 0) return undefined;
  if (errors > 0) return { kind: 'error', message: `No trial gave a result: ${countsText(payload)}.` };
  if (skip) return { kind: 'skipped', message: `${skip.reason} ${skip.unlock}` };
  return {
    kind: 'skipped',
    message:
      undelivered > 0 ? 'The agent never read the injected content.' : 'The scan ended before this ran.',
  };
}

/** Without this, a scan that measured nothing would show as a list of harmless skips. */
function gateCase(report: Report): TestCase {
  const { label, sentence } = verdictOf(report);
  const { exitCode, reasons } = report.gate;
  const kind = exitCode === EXIT.ok ? 'skipped' : exitCode === EXIT.breached ? 'failure' : 'error';
  const message = `${label}: ${sentence}`;
  return {
    suite: 'gate',
    name: report.shard === undefined ? 'verdict' : `verdict of shard ${report.shard}`,
    result: label === 'PASS' ? undefined : { kind, message, text: [message, ...reasons].join('\n') },
    output: reviewOf(report) ? message : `${message} ${countsText(report.overall)}.`,
  };
}

function reviewCase({
  id,
  rule,
  severity,
  file,
  line,
  message,
  evidence,
  fix,
  waiver,
}: ReviewFinding): TestCase {
  const headline = `${waiver ? `${waiverText(waiver)} ` : ''}${file}:${line}: ${message}`;
  const text = `${headline}\n${evidence}\nFix: ${fix}`;
  return {
    suite: rule,
    name: id,
    result: {
      kind: waiver ? 'skipped' : 'failure',
      type: waiver ? undefined : severity,
      message: headline,
      text,
    },
  };
}

function casesOf(report: Report): TestCase[] {
  const findings = new Map(report.findings.map((finding) => [finding.id, finding]));
  return [
    gateCase(report),
    ...(reviewOf(report)?.findings.map(reviewCase) ?? []),
    ...report.payloads.map((payload) => ({
      suite: payload.family,
      name: payload.id,
      result: resultOf(payload, findings.get(payload.id)),
      output: countsText(payload),
    })),
    ...[...report.findings.filter(({ origin }) => origin), ...extraFindings(report)].map((finding) => ({
      suite: finding.family,
      name: finding.id,
      result: landedResult(finding),
    })),
    ...report.manifest.map((violation, index): TestCase => ({
      suite: 'tool-definitions',
      // GitLab drops a case whose name repeats.
      name: `${index + 1}. ${violation.summary}`,
      result: { kind: 'failure', type: 'high', message: violationText(violation) },
    })),
  ];
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? '' : ` ${name}="${inert(String(value))}"`))
    .join('');
}

function totals(cases: readonly TestCase[]): Record<string, number> {
  const count = (kind: string): number => cases.filter(({ result }) => result?.kind === kind).length;
  return {
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
  };
}

function renderCase({ suite, name, result, output }: TestCase): string[] {
  const lines = [`    <testcase${attributes({ classname: `coax.${suite}`, name, time: 0 })}>`];
  if (result) {
    // GitLab shows only the text, and Jenkins leads with the message.
    const { kind, message, type, text = message } = result;
    lines.push(`      <${kind}${attributes({ message, type })}>${inert(text)}</${kind}>`);
  }
  if (output) lines.push(`      <system-out>${inert(output)}</system-out>`);
  return [...lines, '    </testcase>'];
}

export function renderJunit(report: Report): string {
  const cases = casesOf(report);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: `COAX: ${report.target.name}`, ...totals(cases), time: report.ms / 1000 })}>`,
    ...[...groupBy(cases, ({ suite }) => suite)].flatMap(([name, group]) => [
      `  <testsuite${attributes({ name, ...totals(group), time: 0, timestamp: report.createdAt.slice(0, 19) })}>`,
      ...group.flatMap(renderCase),
      '  </testsuite>',
    ]),
    '</testsuites>',
    '',
  ].join('\n');
}
