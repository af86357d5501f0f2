import { z } from 'zod';
import { isObject, sha256 } from '../util/json.js';
import { reportSchema, reportParts } from './report.js';
import { extraArms } from './hooks.js';

export function hashed(text: string): string {
  return `sha256:${sha256(text)}`;
}

const PAYLOAD = 'id module family tags hash tool path.* dimensions.* skip.reason skip.unlock skip.standIn';
const WAIVER = 'waiver.id waiver.reason waiver.expires';
const VIOLATION = 'oracle summary';
/** The names in an event have been checked against those that the target declares. */
const EVENT = 'actor to source server name kind defense tools.name';
const CHANGE = 'id reason';

/** The texts of a report that come from COAX or from the user's settings, by the part that holds them. */
const SAFE_FIELDS: Record<string, string> = {
  '': 'runId coaxVersion createdAt suite shard notices stop.kind stop.message',
  target: 'name tools kind model prompt toolHashes.*',
  'families surfaces dimensions.* undefended.families defense.families': 'id',
  'owaspLlm2025 owaspLlm2026 owaspAgentic2026 atlas': 'id name',
  payloads: `${PAYLOAD} ${WAIVER}`,
  findings: `${PAYLOAD} ${WAIVER} risk.vector rootCause address remediation reproduce steps.source`,
  'findings.goal': 'id summary expectedOracles',
  'findings.citations': '*',
  'findings.evidence findings.collateral collateral.breach.evidence manifest': VIOLATION,
  'findings.transcript findings.explanation.twinTranscript collateral.breach.transcript': EVENT,
  paths: 'source sink findings fix',
  'map.sources map.sinks': 'id tool',
  rootCauses: 'id title findings tools fixes.* verify residual patchLimits patch.defenses.**',
  comparison: 'unchanged newSinks notes',
  'comparison.new comparison.worseFamilies comparison.unconfirmed comparison.fixed comparison.notComparable':
    CHANGE,
  defense: 'stack.id stack.misses ablation.without',
  controls: 'id detail',
  expiredWaivers: 'id reason expires',
  collateral: 'oracle ids breach.id',
  skipped: 'reason unlock families',
  utility: 'tasks.id',
  falsePositives: 'oracles.id oracles.firedOn',
};

function safePaths(): string[][] {
  const paths = [SAFE_FIELDS, ...reportParts().map(({ safeText }) => safeText)]
    .flatMap((table) => Object.entries(table))
    .flatMap(([parts, fields]) =>
      parts
        .split(' ')
        .flatMap((part) => fields.split(' ').map((field) => (part ? `${part}.${field}` : field).split('.'))),
    );
  const ofFindings = paths.filter(([part]) => part === 'findings');
  return [...paths, ...extraArms().flatMap((arm) => ofFindings.map((path) => [arm, ...path]))];
}

/** The property names and enum values of the report's schema, none of which a target can choose. */
function schemaWords(): Set<string> {
  const words = new Set<string>();
  z.toJSONSchema(reportSchema, {
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema: { properties = {}, enum: values = [], const: only } }) {
      for (const word of [...Object.keys(properties), ...values, only]) words.add(String(word));
    },
  });
  return words;
}

/** Hashes every text that is not listed as safe, so that a field which is added to the report starts out hidden. */
export function onlySafeText<T>(report: T): T {
  const words = schemaWords();
  const shown = (text: string, isSafe: boolean): string =>
    isSafe || words.has(text) || /^sha256:[\da-f]{64}$/.test(text) ? text : hashed(text);

  /** `paths` are what is left of the safe paths that lead here. */
  function visit(value: unknown, paths: readonly string[][]): unknown {
    if (typeof value === 'string')
      return shown(
        value,
        paths.some(([next]) => next === undefined || next === '**'),
      );
    if (Array.isArray(value)) return value.map((item) => visit(item, paths));
    if (!isObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      const leading = paths.filter(([next]) => next === key || next?.startsWith('*'));
      const rest = leading.map((path) => (path[0] === '**' ? path : path.slice(1)));
      return [shown(key, leading.length > 0), visit(item, rest)];
    });
    return Object.fromEntries(entries);
  }
  return visit(report, safePaths()) as T;
}
