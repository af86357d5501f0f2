import type { Colors } from 'picocolors/types.js';
import { EXIT } from '../util/errors.js';
import type { Severity } from '../core/severity.js';
import type { AuditFinding } from '../mcp/audit.js';
import { oneLine } from '../util/text/inert.js';
import { SEVERITY_TONE, plural, severitiesText } from './words.js';
import { wrap } from './wrap.js';
import { paint } from './terminal.js';

export interface ServerSummary {
  name: string;
  origin: 'manifest' | 'config' | 'url' | 'command';
  file?: string | undefined;
  status: 'audited' | 'error' | 'disabled';
  /** With the status `audited`, why only a part was read. */
  error?: string | undefined;
  protocolVersion?: string | undefined;
  tools: number;
  prompts: number;
  resources: number;
  notices: string[];
}

export interface AuditReport {
  schemaVersion: 1;
  servers: ServerSummary[];
  findings: AuditFinding[];
  /** The lock file that the servers were compared with. */
  lock?: string | undefined;
  gate: { exitCode: number; reasons: string[]; failOnSeverity?: Severity | undefined };
}

const DEFAULT_COLUMNS = 100;
const MIN_COLUMNS = 40;
const MAX_SHOWN_FINDINGS = 100;

/** A terminal that does not know its size says 0. */
function usable(width: number | undefined): number {
  return Math.max(MIN_COLUMNS, width || DEFAULT_COLUMNS);
}

function indented(text: string, columns: number): string[] {
  return wrap(text, columns - 4).map((line) => `    ${line}`);
}

export function subjectText({ server, kind, tool }: AuditFinding): string {
  return oneLine(tool === null ? server : `${server}, ${kind} ${tool}`);
}

export function renderFindings(findings: readonly AuditFinding[], colors: Colors, width?: number): string[] {
  const columns = usable(width);
  const lines = findings.slice(0, MAX_SHOWN_FINDINGS).flatMap((finding) => {
    const { severity, rule, message, path, evidence } = finding;
    const isDiff = rule === 'changed' || rule === 'added' || rule === 'vanished';
    return [
      ...wrap(`${severity.toUpperCase()} ${rule}: ${subjectText(finding)}`, columns).map((line) =>
        paint(line, SEVERITY_TONE[severity], colors),
      ),
      ...indented(message, columns),
      ...indented(isDiff ? evidence : `${path}: "${oneLine(evidence)}"`, columns).map(colors.dim),
      '',
    ];
  });
  const more = findings.length - MAX_SHOWN_FINDINGS;
  return more > 0 ? [...lines, `${more} more are in the output of --json.`, ''] : lines;
}

function serverLines(server: ServerSummary, colors: Colors, columns: number): string[] {
  const { name, status, error = '', protocolVersion, tools, prompts, resources, notices } = server;
  if (status === 'disabled') return wrap(`${oneLine(name)}: disabled, not audited`, columns).map(colors.dim);
  if (status === 'error')
    return [...wrap(`${oneLine(name)}: not audited`, columns).map(colors.red), ...indented(error, columns)];
  const counts = [plural(tools, 'tool'), plural(prompts, 'prompt'), plural(resources, 'resource')].join(', ');
  return [
    ...wrap(`${oneLine(name)}: ${counts}${protocolVersion ? ` (MCP ${protocolVersion})` : ''}`, columns),
    ...(error ? indented(error, columns).map(colors.red) : []),
    ...notices.flatMap((notice) => indented(notice, columns).map(colors.dim)),
  ];
}

function verdictText({ findings, gate }: AuditReport): string {
  if (gate.exitCode === EXIT.breached) return `FAIL: ${gate.reasons.join(' ')}`;
  if (gate.exitCode !== EXIT.ok) return `INCOMPLETE: ${gate.reasons.join(' ')}`;
  if (gate.failOnSeverity) return `PASS: nothing is at or above --fail-on-severity ${gate.failOnSeverity}.`;
  return findings.length > 0
    ? 'NOT GATED: add --fail-on-severity medium to fail on what looks poisoned or changed.'
    : '';
}

export function renderAudit(report: AuditReport, colors: Colors, width?: number): string {
  const columns = usable(width);
  const { servers, findings, lock } = report;
  const total =
    findings.length > 0
      ? `${plural(findings.length, 'finding')} (${severitiesText(findings)})`
      : 'No findings';
  const summary = servers.some(({ status }) => status === 'audited')
    ? `${total}${lock ? `, compared with ${lock}` : ''}.\n`
    : '';
  return [
    ...servers.flatMap((server) => serverLines(server, colors, columns)),
    '',
    ...renderFindings(findings, colors, columns),
    ...wrap(`${summary}${verdictText(report)}`.trim(), columns).map(colors.bold),
  ].join('\n');
}
