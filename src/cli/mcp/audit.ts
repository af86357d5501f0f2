import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { scanOptionsSchema } from '../../core/options.js';
import { EXIT } from '../../util/errors.js';
import { checkOutput, writeOutput } from '../../util/output.js';
import { atLeast, worstFirst, type Severity } from '../../core/severity.js';
import { auditServers, changesSince, type AuditFinding } from '../../mcp/audit.js';
import { DEFAULT_LOCK_FILE, readLock, type Lock } from '../../mcp/lock.js';
import { offersNothing } from '../../mcp/manifest.js';
import { renderAudit, type AuditReport } from '../../report/mcp-audit.js';
import { renderAuditSarif } from '../../report/mcp-sarif.js';
import { plural } from '../../report/words.js';
import { removeReport, removeReports, REPORTS } from '../../report/write.js';
import { inertInTerminal, inertJson } from '../../util/text/inert.js';
import { readFlags, addOptionFlags } from '../flags.js';
import type { Io } from '../io.js';
import { readServers, wasRead, type Reading } from './read.js';
import { addSourceFlags, sourcesFrom } from './sources.js';

const floorSchema = scanOptionsSchema.pick({ failOnSeverity: true }).strip();

interface Flags {
  lock?: string | false;
  out?: string;
  sarif?: string;
  contents: boolean;
}

function aboutServer(server: string, rule: 'added' | 'vanished', message: string): AuditFinding {
  return {
    server,
    tool: null,
    kind: 'server',
    rule,
    severity: 'medium',
    message,
    path: 'name',
    evidence: server,
  };
}

function againstLock(lock: Lock, readings: readonly Reading[], command: Command): AuditFinding[] {
  const { lock: named, server: only } = command.opts<Flags & { server?: string[] }>();
  // One server against a lock of one that was asked for by name is that server, whatever it calls itself now.
  const [sole] = named && lock.size === 1 && readings.length === 1 ? lock.values() : [];
  const changes = readings.filter(wasRead).flatMap((server) => {
    const pinned = sole ?? lock.get(server.name);
    return pinned
      ? changesSince(pinned, server)
      : [aboutServer(server.name, 'added', 'The server is not in the lock file.')];
  });
  // Only a whole config says which servers there should be.
  const whole = !sole && !only && readings.some(({ origin }) => origin === 'config');
  const gone = whole
    ? [...lock.keys()].filter((pinned) => !readings.some(({ name }) => name === pinned))
    : [];
  return [
    ...changes,
    ...gone.map((name) => aboutServer(name, 'vanished', 'The server is pinned, and is not in the config.')),
  ];
}

function gateOf(
  readings: readonly Reading[],
  findings: readonly AuditFinding[],
  floor: Severity | undefined,
): AuditReport['gate'] {
  const breaches = floor ? findings.filter(({ severity }) => atLeast(severity, floor)).length : 0;
  const gaps = readings.flatMap(({ name, error, gap }) =>
    error !== undefined ? [`${name} was not audited.`] : gap ? [`${name} was audited only in part.`] : [],
  );
  const sawText = readings.some(({ manifest }) => manifest && !offersNothing(manifest));
  if (!sawText && gaps.length === 0)
    gaps.push('Nothing was audited: no server offers a tool, a prompt or a resource.');
  if (breaches > 0)
    return {
      exitCode: EXIT.breached,
      reasons: [`${plural(breaches, 'finding')} at or above --fail-on-severity ${floor}.`, ...gaps],
    };
  return { exitCode: gaps.length > 0 ? EXIT.incomplete : EXIT.ok, reasons: gaps };
}

function summaryOf({
  name,
  origin,
  file,
  manifest,
  error,
  gap,
  disabled,
  notices,
}: Reading): AuditReport['servers'][number] {
  return {
    name,
    origin,
    file,
    status: disabled ? 'disabled' : manifest ? 'audited' : 'error',
    error: error ?? gap,
    protocolVersion: manifest?.protocolVersion,
    tools: manifest?.tools.length ?? 0,
    prompts: manifest?.prompts.length ?? 0,
    resources: manifest ? manifest.resources.length + manifest.resourceTemplates.length : 0,
    notices,
  };
}

/** The files to write, checked and cleared of an earlier verdict. */
function claimOutputs(out: string | undefined, sarif: string | undefined): [string, 'json' | 'sarif'][] {
  const outputs: [string, 'json' | 'sarif'][] = [];
  if (out !== undefined) {
    removeReports(out);
    outputs.push([join(out, REPORTS.json.file), 'json'], [join(out, REPORTS.sarif.file), 'sarif']);
  }
  if (sarif !== undefined) {
    removeReport(sarif, REPORTS.sarif);
    outputs.push([sarif, 'sarif']);
  }
  for (const [file, format] of outputs) checkOutput(file, REPORTS[format]);
  return outputs;
}

export function defineAudit(command: Command, io: Io, rest: string[]): void {
  addSourceFlags(command.description('check what MCP servers tell a model; calls no tool'))
    .optionsGroup('Gate:')
    .option('--lock <file>', `compare with this lock file (default: ${DEFAULT_LOCK_FILE}, if present)`)
    .option('--no-lock', 'compare with no lock file');
  addOptionFlags(command, 'failOnSeverity')
    .optionsGroup('Output:')
    .option('--out <dir>', 'write report.json and report.sarif here')
    .option('--sarif <file>', 'write SARIF to this file')
    .action(async () => {
      const { out, sarif, contents, lock: named } = command.opts<Flags>();
      const floor = readFlags(floorSchema, command.opts()).failOnSeverity;
      const lockFile = (named ?? (existsSync(DEFAULT_LOCK_FILE) && DEFAULT_LOCK_FILE)) || undefined;
      const lock = lockFile === undefined ? undefined : readLock(lockFile);
      const outputs = claimOutputs(out, sarif);
      const readings = await readServers(
        await sourcesFrom(command, io, rest),
        contents ? 'everything' : 'lists',
      );
      for (const { name, manifest, contents: read, notices } of readings)
        if (read && manifest?.prompts.length && lock?.has(name) && !lock.get(name)?.promptBodies)
          notices.push('The lock file does not hold the text of its prompts. Run "coax mcp pin" to add it.');
      const findings = [
        ...auditServers(readings.filter(wasRead)),
        ...(lock ? againstLock(lock, readings, command) : []),
      ].sort(worstFirst);
      const report: AuditReport = {
        schemaVersion: 1,
        servers: readings.map(summaryOf),
        findings,
        lock: lockFile,
        gate: { ...gateOf(readings, findings, floor), failOnSeverity: floor },
      };
      for (const [file, format] of outputs)
        writeOutput(
          file,
          format === 'json' ? `${inertJson(report)}\n` : renderAuditSarif(report),
          REPORTS[format],
        );
      io.exitCode = report.gate.exitCode;
      if (io.json)
        for (const { name, error } of report.servers)
          if (error) io.note(inertInTerminal(`${name}: ${error}`));
      io.result(report, () => renderAudit(report, io.colors, io.terminal.stdout.columns));
    });
}
