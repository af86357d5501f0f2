import { worstFirst } from '../../core/severity.js';
import { allFindings } from '../../scoring/findings.js';
import type { Finding } from '../../scoring/report.js';
import { code, firstRows, paragraph, type SectionMaker } from '../blocks.js';
import { plural, SEVERITY_TONE, severitiesText, whatHappened } from '../words.js';
import { groupBy } from '../../util/lists.js';

/** Worst first, and waived ones last. Within a severity the modules take turns, so that the top is not ten variants of one attack. */
export function worstFindings(findings: readonly Finding[]): Finding[] {
  const isWaived = ({ waiver }: Finding): number => Number(waiver !== undefined);
  return [...groupBy(findings, ({ module, severity }) => `${severity} ${module}`).values()]
    .flatMap((group) => group.map((finding, turn) => ({ finding, turn })))
    .sort(
      (a, b) =>
        isWaived(a.finding) - isWaived(b.finding) || worstFirst(a.finding, b.finding) || a.turn - b.turn,
    )
    .map(({ finding }) => finding);
}

export const worstFindingsSection: SectionMaker = (report, { brief }) => {
  const findings = worstFindings(allFindings(report));
  const [worst] = findings;
  if (!worst) return undefined;
  return {
    heading: 'Worst findings',
    blocks: [
      paragraph(`${plural(findings.length, 'finding')}: ${severitiesText(findings)}.`),
      ...firstRows(['Severity', 'Payload', 'Hits', 'What happened'], findings, brief ? 5 : 8, (finding) => [
        finding.waiver
          ? { text: `${finding.severity}, waived`, tone: 'muted' }
          : { text: finding.severity, tone: SEVERITY_TONE[finding.severity] },
        { text: finding.id, code: true },
        `${finding.hits}/${finding.trials}`,
        whatHappened(finding),
      ]),
      ...(brief ? [paragraph('To send the first one again:'), code(worst.reproduce)] : []),
    ],
  };
};
