import type { Colors } from 'picocolors/types.js';
import { isUntested } from '../scoring/coverage.js';
import type { Report } from '../scoring/report.js';
import { reviewOf } from '../scoring/review.js';
import { oneLine } from '../util/text/inert.js';
import { paragraph, type Section } from './blocks.js';
import { fixesOf, headlineOf, type Fix } from './fixes.js';
import { comparisonSection } from './sections/comparison.js';
import { partsOfFix } from './sections/fixes.js';
import { detailsOf, extraFixesOf, noticesOf } from './sections/index.js';
import { mapSection } from './sections/paths.js';
import { MAX_WIDTH, paint, renderBlocks, renderSections } from './terminal.js';
import { plainSummary, runText, SEVERITY_TONE } from './words.js';
import { wrap } from './wrap.js';
import { limitsSection } from './sections/limits.js';
import { resultOf } from '../core/trace.js';
import { DOUBTFUL_STEERING } from '../core/target.js';

const FIXES_SHOWN = 3;
const BRIEF = { brief: true };

function renderFix({ number, severity, title, removes, action }: Fix, colors: Colors, width: number): string {
  const [first = '', ...rest] = wrap(oneLine(`${severity}: ${title} (${removes})`), width - 5);
  return [
    `${String(number).padStart(3)}. ${first.replace(severity, paint(severity, SEVERITY_TONE[severity], colors))}`,
    ...[...rest, ...wrap(oneLine(action), width - 5).map(colors.cyan)].map((line) => `     ${line}`),
  ].join('\n');
}

function renderFixes(fixes: readonly Fix[], colors: Colors, width: number, verbose: boolean): string[] {
  if (verbose)
    return fixes.map((fix) => {
      const parts = partsOfFix(fix).flatMap(({ heading, blocks }) => [
        paragraph(`${heading}:`, 'muted'),
        ...blocks,
      ]);
      return `${colors.bold(`Fix ${fix.number}`)}\n${renderFix(fix, colors, width)}\n${renderBlocks(parts, colors, width)}`;
    });
  if (fixes.length === 0) return [];
  const heading = `What to fix, in order${fixes.length > FIXES_SHOWN ? ` (${FIXES_SHOWN} of ${fixes.length})` : ''}`;
  return [
    [colors.bold(heading), ...fixes.slice(0, FIXES_SHOWN).map((fix) => renderFix(fix, colors, width))].join(
      '\n',
    ),
  ];
}

/** The largest gap, since a new user's first scan usually has one that a line of config closes. */
function largestGap({ skipped, target, overall, notices }: Report): string[] {
  const unexplored = notices.filter((notice) => notice.startsWith(DOUBTFUL_STEERING));
  if (unexplored.length > 0) return unexplored;
  const [gap] = skipped
    .filter((skip) => overall.trials === 0 || isUntested(skip, target))
    .sort((a, b) => b.payloads - a.payloads);
  return gap ? [`Not tested: ${gap.reason} ${gap.unlock}`] : [];
}

/** A check in a tool cannot turn such a finding green, since the call never gets there. */
function withheldNote([first]: readonly Fix[]): string[] {
  const { evidence = [], transcript = [] } = first?.telling ?? {};
  const result = evidence
    .map(({ event }) => resultOf(transcript, event))
    .find((found) => found?.status === 'withheld');
  return result ? [`A check in ${result.name} shows only if tap.execute lists it, so that it runs.`] : [];
}

/** One screen for a default scan: the map, the worst path and the first fixes. `verbose` adds every section. */
export function renderTerminal(report: Report, colors: Colors, width = MAX_WIDTH, verbose = false): string {
  const lines = (text: string, tint: (line: string) => string = String): string =>
    wrap(oneLine(text), width).map(tint).join('\n');
  const sections = (some: Section | Section[] = []): string => renderSections([some].flat(), colors, width);
  const { name, level } = report.target;
  const run = lines(runText(report), colors.dim);
  if (reviewOf(report))
    return `\n${lines(`COAX report: ${name}`, colors.bold)}\n${run}\n\n${sections(detailsOf(report, BRIEF))}\n`;

  const fixes = fixesOf(report);
  const headline = headlineOf(fixes);
  const extras = extraFixesOf(report, BRIEF);
  const parts = [
    [lines(`COAX report: ${name} (${level})`, colors.bold), verbose && run, lines(plainSummary(report))],
    [sections(comparisonSection(report, BRIEF))],
    [sections(mapSection(report, fixes, BRIEF))],
    headline
      ? [
          lines(`${headline.label} (${headline.severity}): ${headline.text}`, colors.bold),
          lines(`Fix: ${headline.action}`, colors.cyan),
          ...withheldNote(fixes).map((text) => lines(text)),
        ]
      : [],
    ...renderFixes(fixes, colors, width, verbose).map((text) => [text]),
    ...(verbose
      ? [[sections([...extras, ...detailsOf(report, BRIEF)])]]
      : [
          [
            ...extras.flatMap(({ blocks: [first] }) =>
              first?.type === 'paragraph' ? lines(first.text) : [],
            ),
            ...largestGap(report).map((text) => lines(text, colors.yellow)),
          ],
          [sections(noticesOf(report, BRIEF))],
          // Where nothing landed, what matters is what could not have shown.
          [fixes.length === 0 && sections(limitsSection(report, BRIEF))],
        ]),
  ];
  return `\n${parts
    .map((part) => part.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n')}\n`;
}
