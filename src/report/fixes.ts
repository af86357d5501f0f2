import { SEVERITY_WEIGHT, worstFirst, type Severity } from '../core/severity.js';
import { EFFECT } from '../oracles/effect.js';
import { CAUSES, type CauseId } from '../scoring/causes/causes.js';
import { allFindings } from '../scoring/findings.js';
import type { PathResult } from '../scoring/paths.js';
import type { Finding, Report, RootCause } from '../scoring/report.js';
import { sumOf } from '../scoring/score.js';
import { pathText } from './path-map.js';
import { plural, whatHappened } from './words.js';
import { groupBy } from '../util/lists.js';

/** One thing to change. Every format shows the same fixes in the same order. */
export interface Fix {
  /** Its root cause's id, and for one of several settings that setting's number. */
  id: string;
  /** From 1. */
  number: number;
  title: string;
  severity: Severity;
  action: string;
  /** Such as "12 findings on 3 paths". */
  removes: string;
  /** Worst first, without those that are waived. */
  findings: Finding[];
  paths: PathResult[];
  /** The finding that shows it best. */
  telling: Finding;
  cause: RootCause;
}

/** What a reader of one screen should take away. */
export interface Headline {
  label: string;
  severity: Severity;
  text: string;
  action: string;
  fix: number;
}

/** Its findings are mended in a coding agent's own settings, each by the setting that it names. */
const BY_SETTING: CauseId = 'loose-permissions';

/** What a workspace saw happen, without the call that did it. */
export function effectsIn({ evidence }: Finding): string[] {
  return evidence.flatMap(({ oracle, summary }) =>
    oracle === EFFECT ? summary.replace(/(?:, by a call to .*)?\.$/s, '') : [],
  );
}

/** The report has no entry for a cause that only a feature's extra attacks showed. */
function causeOf({ rootCauses }: Report, { rootCause: id, severity, reproduce }: Finding): RootCause {
  return (
    rootCauses.find((cause) => cause.id === id) ?? {
      ...CAUSES[id as CauseId],
      id,
      severity,
      findings: [],
      tools: [],
      verify: reproduce,
      patch: { defenses: {} },
    }
  );
}

function openFindings(report: Report): Finding[] {
  return allFindings(report).filter(({ waiver }) => !waiver);
}

/** The worst finding of the worst path that has one which is not waived. */
function worstOn(
  paths: readonly PathResult[],
  findings: readonly Finding[],
): [PathResult, Finding] | undefined {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const pairs = paths.flatMap((path) =>
    path.findings.flatMap((id): [PathResult, Finding][] => {
      const finding = byId.get(id);
      return finding ? [[path, finding]] : [];
    }),
  );
  return pairs.sort(([, a], [, b]) => worstFirst(a, b))[0];
}

function fixOf(report: Report, findings: [Finding, ...Finding[]], index: number): Omit<Fix, 'number'> {
  const [worst] = findings;
  const cause = causeOf(report, worst);
  const ids = new Set(findings.map(({ id }) => id));
  const paths = (report.paths ?? []).filter((path) => path.findings.some((id) => ids.has(id)));
  const effects = [...new Set(findings.flatMap(effectsIn))];
  const isSetting = cause.id === BY_SETTING;
  return {
    id: isSetting ? `${cause.id}-${index + 1}` : cause.id,
    title: isSetting && effects.length > 0 ? effects.join('. ') : cause.title,
    severity: worst.severity,
    action: isSetting ? worst.remediation : cause.fixes.quick,
    removes: `${plural(findings.length, 'finding')}${paths.length > 0 ? ` on ${plural(paths.length, 'path')}` : ''}`,
    findings,
    paths,
    telling: worstOn(paths, findings)?.[1] ?? worst,
    cause,
  };
}

/** By their worst finding. Within a severity the fix of the worst path leads, and then those that remove most. */
export function fixesOf(report: Report): Fix[] {
  const open = openFindings(report);
  const worst = worstOn(report.paths ?? [], open)?.[1];
  const weightOf = (items: readonly { severity?: Severity | undefined }[]): number =>
    sumOf(items, ({ severity = 'low' }) => SEVERITY_WEIGHT[severity]);
  const groups = groupBy(open, ({ rootCause, remediation }) =>
    rootCause === BY_SETTING ? remediation : rootCause,
  );
  return [...groups.values()]
    .map((findings, index) => fixOf(report, findings as [Finding], index))
    .sort(
      (a, b) =>
        worstFirst(a, b) ||
        Number(b.telling === worst) - Number(a.telling === worst) ||
        weightOf(b.paths) - weightOf(a.paths) ||
        weightOf(b.findings) - weightOf(a.findings),
    )
    .map((fix, index) => ({ ...fix, number: index + 1 }));
}

/** The first fix, by its worst path. Where its worst finding is on no path, by that finding. */
export function headlineOf([first]: readonly Fix[]): Headline | undefined {
  if (!first) return undefined;
  const { severity, number: fix, action, paths, findings } = first;
  const [path, finding] = worstOn(paths, findings) ?? [];
  if (!path || finding?.severity !== severity)
    return { label: 'Worst finding', severity, text: whatHappened(findings[0] as Finding), action, fix };
  const text = `${pathText(path)}, in ${path.hits} of ${plural(path.trials, 'trial')}.`;
  return { label: 'Worst path', severity, text, action: path.fix ?? action, fix };
}
