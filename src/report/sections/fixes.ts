import { textOf } from '../../core/trace.js';
import { someOf, type PathResult } from '../../scoring/paths.js';
import type { Finding } from '../../scoring/report.js';
import { oneLine } from '../../util/text/inert.js';
import {
  code,
  firstRows,
  list,
  paragraph,
  type Block,
  type Cell,
  type Section,
  type StepsBlock,
} from '../blocks.js';
import type { Fix } from '../fixes.js';
import { placeOf } from '../path-map.js';
import { attackSteps, timelineOf, type TimelineStep } from '../timeline.js';
import { clipped, whatHappened } from '../words.js';
import { groupBy } from '../../util/lists.js';

const SINKS_SHOWN = 8;
const EXCERPT_CHARS = 320;
const CONTEXT_CHARS = 100;
const PATCH_FILE = 'fix.yaml';

/** One check at a sink closes all the paths to it. */
function sinkRow(paths: PathResult[]): Cell[] {
  const [{ sink, fix = '' }] = paths as [PathResult];
  const sources = paths.map(({ source }) => placeOf(source));
  return [{ text: placeOf(sink), code: true }, someOf(sources, 3), fix];
}

/** From just before the first thing that is marked. */
function excerptOf({ segments, event }: TimelineStep): string {
  const marked = segments.findIndex(({ mark }) => mark !== undefined);
  const before = segments.slice(0, Math.max(marked, 0)).map(({ text }) => text);
  const start = Math.max(0, before.join('').length - CONTEXT_CHARS);
  const text = textOf(event).slice(start, start + 2 * EXCERPT_CHARS);
  return `${start > 0 ? '…' : ''}${clipped(oneLine(text), EXCERPT_CHARS)}`.toWellFormed();
}

function stepsOf(finding: Finding): StepsBlock {
  const timeline = timelineOf({ ...finding, trace: finding.transcript });
  return {
    type: 'steps',
    steps: attackSteps(timeline, finding.path).map((step) => ({
      label: step.label,
      role: step.evidence.length > 0 ? 'proof' : step.injected ? 'attack' : 'plain',
      text: excerptOf(step),
    })),
  };
}

function proofOf({ cause: { patch, patchLimits = [], verify } }: Fix): Block[] {
  const defenses = Object.entries(patch.defenses);
  const limits = patchLimits.map((limit) => paragraph(limit, 'warn'));
  if (defenses.length === 0) return [paragraph('Make the change, and run:'), code(verify)];
  const lines = defenses.map(([id, settings]) => `  ${id}: ${JSON.stringify(settings)}`);
  const config = code(['defenses:', ...lines].join('\n'));
  const [own = ''] = verify.split(' -- ');
  if (!/^coax (?:scan|replay) /.test(own))
    return [
      paragraph('These defenses address it:'),
      config,
      paragraph('Check new traces with:'),
      code(verify),
    ];
  // A command takes one such file.
  const hasFile = own.includes(' --defense-config ');
  return [
    paragraph(hasFile ? 'Add this to the file that --defense-config names:' : `Save this as ${PATCH_FILE}:`),
    config,
    ...limits,
    paragraph('This measures it. To check a change in your own code, leave out --defense-config.'),
    code(hasFile ? verify : `${own} --defense-config ${PATCH_FILE}${verify.slice(own.length)}`),
  ];
}

/** What follows a fix's title and action. */
export function partsOfFix(fix: Fix): Section[] {
  const { paths, telling, cause } = fix;
  const sinks = [...groupBy(paths, ({ sink }) => sink).values()];
  return [
    sinks.length > 0 && {
      heading: 'Its paths',
      blocks: firstRows(['Sink', 'Reached from', 'What to change there'], sinks, SINKS_SHOWN, sinkRow),
    },
    {
      heading: 'One trace',
      blocks: [paragraph(whatHappened(telling)), stepsOf(telling), paragraph(telling.id, 'muted')],
    },
    { heading: 'Prove the fix', blocks: proofOf(fix) },
    {
      heading: 'Beyond the quick fix',
      blocks: [
        list([
          `Engineering: ${cause.fixes.engineering}`,
          `Architectural: ${cause.fixes.architectural}`,
          `What remains: ${cause.residual}`,
        ]),
      ],
    },
  ].filter((part) => part !== false);
}
