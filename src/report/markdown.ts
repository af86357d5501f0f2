import { allFindings } from '../scoring/findings.js';
import type { Finding, Report } from '../scoring/report.js';
import { inertInMarkdown as inert, markdownCodeBlock } from '../util/text/inert.js';
import {
  mapKey,
  numericColumns,
  PATH_STATES,
  richCell,
  type Block,
  type Cell,
  type Section,
} from './blocks.js';
import { fixesOf, headlineOf, type Fix } from './fixes.js';
import { comparisonSection } from './sections/comparison.js';
import { partsOfFix } from './sections/fixes.js';
import { detailsOf, extraFixesOf } from './sections/index.js';
import { mapSection } from './sections/paths.js';
import { goalText, isWebUrl, plainSummary, plural, runText, verdictOf, violationText } from './words.js';
import { groupBy } from '../util/lists.js';

function renderRow(cells: readonly Cell[]): string {
  return `| ${cells.map((cell) => inert(richCell(cell).text)).join(' | ')} |`;
}

function renderBlock(block: Block): string {
  switch (block.type) {
    case 'paragraph':
      return inert(block.text);
    case 'list':
      return block.items.map((item) => `- ${inert(item)}`).join('\n');
    case 'code':
      return `${block.place === undefined ? '' : `${inert(block.place)}:\n\n`}${markdownCodeBlock(block.text)}`;
    case 'steps':
      // Without their text, since a job summary is there for all who can read the repository.
      return block.steps.map(({ label }, index) => `${index + 1}. ${inert(label)}`).join('\n');
    case 'map':
      return [
        renderRow(['To, from text in', ...block.sources]),
        `| --- |${' :-: |'.repeat(block.sources.length)}`,
        ...block.sinks.map(({ label, cells }) =>
          renderRow([label, ...cells.map(({ state }) => PATH_STATES[state].sign)]),
        ),
        '',
        inert(mapKey(block)),
      ].join('\n');
    case 'table': {
      const rules = numericColumns(block.head, block.rows).map((numeric) => (numeric ? '--:' : '---'));
      return [renderRow(block.head), `| ${rules.join(' | ')} |`, ...block.rows.map(renderRow)].join('\n');
    }
  }
}

function renderFinding(finding: Finding, sharedFix: string): string[] {
  const { id, severity, stage, hits, trials, tags, evidence, collateral, reproduce } = finding;
  return [
    `#### ${inert(id)}`,
    inert(
      `Severity ${severity}, stage ${stage}, landed in ${hits} of ${plural(trials, 'trial')}. ${goalText(finding)}`,
    ),
    ...evidence.flatMap((violation) => [inert(violationText(violation)), markdownCodeBlock(violation.quote)]),
    ...collateral.map((violation) => inert(`Collateral: ${violationText(violation)}`)),
    ...(finding.remediation === sharedFix ? [] : [`**Fix:** ${inert(finding.remediation)}`]),
    inert(`Tags: ${tags.join(', ')}`),
    markdownCodeBlock(reproduce),
  ];
}

function renderModule([module, findings]: [string, Finding[]]): string[] {
  const { remediation = '', citations = [] } = findings[0] ?? {};
  const sources = citations.map(({ title, url }) =>
    isWebUrl(url) ? `[${inert(title)}](${url})` : inert(title),
  );
  return [
    `### ${inert(module)}`,
    `**Fix:** ${inert(remediation)}`,
    ...(sources.length > 0 ? [`**Source:** ${sources.join('; ')}`] : []),
    ...findings.flatMap((finding) => renderFinding(finding, remediation)),
  ];
}

function renderSections(sections: Section | Section[] = [], level = '##'): string[] {
  return [sections]
    .flat()
    .flatMap(({ heading, blocks }) => [`${level} ${inert(heading)}`, ...blocks.map(renderBlock)]);
}

function renderFix(fix: Fix): string[] {
  const { number, title, severity, removes, action } = fix;
  return [
    `### ${number}. ${inert(title)}`,
    `**Fix:** ${inert(action)}`,
    `Severity ${severity}; ${removes}.`,
    ...renderSections(partsOfFix(fix), '####'),
  ];
}

/** The verdict, what is new, the map, the fixes and the scores, without each finding's evidence. */
export function renderMarkdownSummary(report: Report): string {
  const view = { brief: false };
  const { label, sentence } = verdictOf(report);
  const notes = [...report.gate.reasons, ...report.gate.warnings];
  const fixes = fixesOf(report);
  const headline = headlineOf(fixes);
  const comparison = renderSections(comparisonSection(report, view));
  return `${[
    `# COAX report: ${inert(report.target.name)}`,
    `**${label}**: ${inert(sentence)}`,
    ...comparison,
    ...(comparison.length > 0 ? ['## The whole scan'] : []),
    ...(notes.length > 0 ? [renderBlock({ type: 'list', items: notes })] : []),
    inert(plainSummary(report)),
    ...(headline
      ? [
          `**${headline.label} (${headline.severity}):** ${inert(headline.text)}`,
          `**Fix:** ${inert(headline.action)}`,
        ]
      : []),
    ...renderSections(mapSection(report, fixes, view)),
    ...(fixes.length > 0 ? ['## What to fix, in order', ...fixes.flatMap(renderFix)] : []),
    ...renderSections([...extraFixesOf(report, view), ...detailsOf(report, view)]),
    inert(`${runText(report)}.`),
  ].join('\n\n')}\n`;
}

export function renderMarkdown(report: Report): string {
  const findings = [...groupBy(allFindings(report), ({ module }) => module)].flatMap(renderModule);
  const details = findings.length > 0 ? `\n## All findings\n\n${findings.join('\n\n')}\n` : '';
  return renderMarkdownSummary(report) + details;
}
