import { sha256 } from '../util/json.js';
import type { Severity } from '../core/severity.js';
import type { Finding } from '../scoring/report.js';
import { inertJson, oneLine, revealInvisible } from '../util/text/inert.js';
import { waiverText } from './waived.js';
import { clipped, isWebUrl } from './words.js';
import { groupBy } from '../util/lists.js';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

// GitHub's limits.
const MAX_DESCRIPTION = 1024;
const MAX_RESULTS = 25_000;
const MAX_TAGS = 10;

const SECURITY_SEVERITY: Record<Severity, string> = {
  critical: '9.5',
  high: '8.0',
  medium: '5.5',
  low: '2.0',
};
const LEVEL: Record<Severity, string> = { critical: 'error', high: 'error', medium: 'warning', low: 'note' };

export interface Alert extends Pick<
  Finding,
  'id' | 'module' | 'severity' | 'tags' | 'remediation' | 'citations' | 'waiver'
> {
  title: string;
  about: string;
  text: string;
  /** A path from the repository's root. */
  file: string;
  line?: number | undefined;
  properties?: object;
}

export interface SarifRun {
  version: string;
  /** An upload closes only the earlier alerts of its own category. */
  category: string;
  alerts: readonly Alert[];
  exitCode: number;
  /** What kept it from being complete. */
  failures: readonly string[];
  properties?: object;
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function message(text: string, max = 4096): { text: string } {
  const escaped = revealInvisible(oneLine(text))
    .replace(/[\\[\]<]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');
  return { text: clipped(escaped, max) };
}

/**
 * GitHub reads severity from the rule, so a module has a rule for each of its severities. It ignores `suppressions`,
 * so waived findings get a rule that has no severity, and fails no check.
 */
function ruleId({ module, severity, waiver }: Alert): string {
  return `${module}/${waiver ? 'waived' : severity}`;
}

function levelOf({ severity, waiver }: Alert): string {
  return waiver ? 'note' : LEVEL[severity];
}

function ruleOf(alert: Alert, group: readonly Alert[]): object {
  const { severity, about, remediation, citations, waiver } = alert;
  const shared = alert.tags.filter((tag) => group.every(({ tags }) => tags.includes(tag)));
  return {
    id: ruleId(alert),
    shortDescription: message(alert.title, MAX_DESCRIPTION),
    fullDescription: message(about, MAX_DESCRIPTION),
    help: message(remediation || about),
    helpUri: citations.find(({ url }) => isWebUrl(url))?.url,
    defaultConfiguration: { level: levelOf(alert) },
    properties: {
      'security-severity': waiver ? undefined : SECURITY_SEVERITY[severity],
      tags: [...new Set(['security', ...shared])].slice(0, MAX_TAGS),
    },
  };
}

function locationOf({ file, line = 1 }: Alert): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: file.toWellFormed().split('/').map(encodeURIComponent).join('/') },
      region: { startLine: line, startColumn: 1, endLine: line, endColumn: 2 },
    },
  };
}

/** A SARIF 2.1.0 log within GitHub's limits. */
export function sarifLog({ version, category, exitCode, failures, properties, ...given }: SarifRun): string {
  const alerts = given.alerts.slice(0, MAX_RESULTS);
  const rules = groupBy(alerts, ruleId);
  const ruleIds = [...rules.keys()];
  const run = {
    tool: {
      driver: {
        name: 'COAX',
        version,
        rules: [...rules.values()].flatMap((group) => (group[0] ? ruleOf(group[0], group) : [])),
      },
    },
    automationDetails: { id: `coax/${category.replace(/[^\w.]+/g, '-').slice(0, 100)}/` },
    invocations: [
      {
        executionSuccessful: failures.length === 0,
        exitCode,
        toolExecutionNotifications: failures.map((text) => ({ level: 'error', message: message(text) })),
      },
    ],
    results: alerts.map((alert) => ({
      ruleId: ruleId(alert),
      ruleIndex: ruleIds.indexOf(ruleId(alert)),
      level: levelOf(alert),
      message: message(alert.text),
      locations: [locationOf(alert)],
      partialFingerprints: { primaryLocationLineHash: `${sha256(alert.id).slice(0, 16)}:1` },
      suppressions: alert.waiver && [
        { kind: 'external', status: 'accepted', justification: waiverText(alert.waiver) },
      ],
      properties: alert.properties,
    })),
    properties,
  };
  return `${inertJson({ $schema: SCHEMA, version: '2.1.0', runs: [run] })}\n`;
}
