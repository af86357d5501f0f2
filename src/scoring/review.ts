import { features } from '../core/features.js';
import type { ScanOptions } from '../core/options.js';
import { atLeast, type Severity } from '../core/severity.js';
import type { Tag } from '../core/taxonomy.js';
import type { Waiver } from '../core/waivers.js';
import type { Figures, Report } from './report.js';
import { allFindings } from './findings.js';
import { exitCodeOf } from './exit-code.js';
import { expiryWarning } from './waivers.js';

export interface ReviewFinding {
  id: string;
  rule: string;
  severity: Severity;
  file: string;
  /** The file's path from the top of its repository. */
  uri: string;
  line: number;
  title: string;
  message: string;
  evidence: string;
  fix: string;
  waiver?: Waiver | undefined;
}

/** The result of a run that read files and attacked nothing. It has a scan's gate and formats, and none of its rates. */
export interface Review {
  /** Worst first. */
  findings: ReviewFinding[];
  /** Why it is incomplete. */
  gaps: string[];
  warnings: string[];
  /** What the verdict covers. */
  coverage: string;
  tags: Tag[];
  /** The keys of its JSON document, beside the run's id and the gate. */
  document: object;
}

export interface ReviewHooks {
  review?: {
    /** Waivers whose id starts with this are the review's, and no scan's. */
    waiverPrefix: string;
    of(report: Figures): Review | undefined;
  };
}

/** Undefined for a scan. */
export function reviewOf(report: Figures): Review | undefined {
  return features<ReviewHooks>()
    .map(({ review }) => review?.of(report))
    .find((review) => review !== undefined);
}

export function isForReview({ id }: Waiver): boolean {
  return features<ReviewHooks>().some(
    ({ review }) => review && id.toLowerCase().startsWith(review.waiverPrefix),
  );
}

export function gateReview(
  review: Review,
  { stop, expiredWaivers }: Figures,
  { failOnSeverity }: ScanOptions,
  thresholds: string[],
): Pick<Report, 'complete' | 'gate'> {
  const own = failOnSeverity ? [`--fail-on-severity ${failOnSeverity}`] : [];
  const gaps = [
    ...(stop ? [`It stopped early. ${stop.message}`] : []),
    ...review.gaps,
    ...thresholds
      .filter((flag) => !own.includes(flag))
      .map((flag) => `${flag} could not have failed: this run attacked nothing. Use --fail-on-severity.`),
  ];
  const open = review.findings.filter(({ waiver }) => !waiver);
  const over = failOnSeverity ? open.filter(({ severity }) => atLeast(severity, failOnSeverity)) : [];
  const [worst] = over;
  const breaches = worst
    ? [
        `${over.length} ${over.length === 1 ? 'finding is' : 'findings are'} at or above ${own.join()}. Worst finding: ${worst.rule} at ${worst.file}:${worst.line} (${worst.severity}).`,
      ]
    : [];
  const warnings = [
    ...(open.length > 0 && !failOnSeverity
      ? [
          'No threshold is set, so this is not a gate: findings do not change the exit code. Add --fail-on-severity medium.',
        ]
      : []),
    ...expiredWaivers.map(expiryWarning),
    ...review.warnings,
  ];
  const exitCode = exitCodeOf(stop, breaches, gaps);
  return {
    complete: gaps.length === 0,
    gate: { exitCode, reasons: [...breaches, ...gaps], warnings, thresholds: own },
  };
}

/** What --json prints and report.json holds. */
export function documentOf(report: Report): object {
  const { schemaVersion, runId, coaxVersion, createdAt, redacted, complete, gate } = report;
  const review = reviewOf(report);
  return review
    ? { schemaVersion, runId, coaxVersion, createdAt, redacted, complete, ...review.document, gate }
    : report;
}

/** For a list of runs. */
export function countFindings(report: Figures): number {
  return (reviewOf(report)?.findings ?? allFindings(report)).length;
}
