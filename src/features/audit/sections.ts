import {
  code,
  firstRows,
  list,
  paragraph,
  table,
  type Block,
  type Section,
  type SectionMaker,
} from '../../report/blocks.js';
import { waiverText } from '../../report/waived.js';
import { SEVERITY_TONE } from '../../report/words.js';
import { shellLine } from '../../scoring/commands.js';
import { gapId, isGap } from './review.js';
import type { Audit } from './schema.js';
import { groupBy } from '../../util/lists.js';

const SHOWN = { brief: 30, full: 1000 };

type Finding = Audit['findings'][number];

function labelOf({ waiver, severity, rule }: Finding): string {
  return `${waiver ? 'WAIVED' : severity.toUpperCase()} ${rule}`;
}

function findingBlocks(
  { id, severity, evidence, fix, waiver }: Finding,
  lead: string,
  place?: string,
): Block[] {
  return [
    paragraph(lead, waiver ? 'muted' : SEVERITY_TONE[severity]),
    code(evidence, place),
    paragraph(waiver ? waiverText(waiver) : `Fix: ${fix}`),
    paragraph(`Id: ${id}`, 'muted'),
  ];
}

function findingSection(finding: Finding): Section {
  const { file, line, message } = finding;
  return { heading: `${labelOf(finding)} at ${file}:${line}`, blocks: findingBlocks(finding, message) };
}

/** A file with its findings in the order of their lines. */
function fileSection([file, findings]: [string, Finding[]]): Section {
  const blocks = findings
    .toSorted((a, b) => a.line - b.line)
    .flatMap((each) => findingBlocks(each, `${labelOf(each)}: ${each.message}`, `${file}:${each.line}`));
  return { heading: file, blocks };
}

function filesSections({ files }: Audit, limit: number): (Section | false)[] {
  const read = [
    ...groupBy(files, ({ kind, status }) => (status === 'audited' || status === 'partial' ? kind : [])),
  ];
  const noted = files.filter(({ note }) => note !== undefined);
  const configs = files.filter(({ servers }) => servers).slice(0, limit);
  return [
    read.length > 0 && {
      heading: 'Files read',
      blocks: [
        table(
          ['Kind', 'Files'],
          read.map(([kind, { length }]) => [kind, String(length)]),
        ),
      ],
    },
    noted.length > 0 && {
      heading: 'Notes on files',
      blocks: firstRows(['File', 'Status', 'Note'], noted, limit, (each) => [
        { text: each.file, code: true },
        { text: each.status, tone: isGap(each) && !each.waiver ? 'warn' : undefined },
        `${each.note} ${each.waiver ? waiverText(each.waiver) : isGap(each) ? `To accept this, waive ${gapId(each)}` : ''}`.trim(),
      ]),
    },
    configs.length > 0 && {
      heading: 'MCP servers',
      blocks: [
        paragraph(
          'Reading the tools of a server means running it. If you trust the commands in these files, this does so:',
        ),
        list(
          configs.map(({ file }) =>
            shellLine(['coax', 'mcp', 'audit', '--config', file]).replace(/'~\/(.*)'$/, "~/'$1'"),
          ),
        ),
      ],
    },
  ];
}

export const auditSections: SectionMaker = ({ audit }, { brief }) => {
  if (!audit) return undefined;
  const limit = SHOWN[brief ? 'brief' : 'full'];
  const findings = audit.findings.toSorted(
    (a, b) => Number(a.waiver !== undefined) - Number(b.waiver !== undefined),
  );
  const shown = findings.slice(0, limit);
  const more = findings.length - limit;
  return [
    ...(brief ? shown.map(findingSection) : [...groupBy(shown, ({ file }) => file)].map(fileSection)),
    more > 0 && {
      heading: 'More findings',
      blocks: [paragraph(`${more} more are in the output of --json.`)],
    },
    ...filesSections(audit, limit),
  ].filter((section) => section !== false);
};
