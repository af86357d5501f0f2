import { tagName } from '../../core/taxonomy.js';
import { allFindings } from '../../scoring/findings.js';
import type { Finding, Report } from '../../scoring/report.js';
import type { RunContext } from '../context.js';
import { timelineOf, type Segment, type TimelineStep } from '../timeline.js';
import { waiverText } from '../waived.js';
import { goalText, isWebUrl, plural, STAGE_WORDS, violationText, whatHappened } from '../words.js';
import { markup, type Markup } from './markup.js';
import { groupBy } from '../../util/lists.js';

const FOLD_OVER_CHARS = 600;

type Explanation = NonNullable<Finding['explanation']>;
/** Titles by id. */
type Causes = ReadonlyMap<string, string>;

function renderSegment({ text, mark, revealed }: Segment): Markup {
  const shown = revealed === undefined ? markup`${text}` : markup`<span class="invisible">${revealed}</span>`;
  return mark ? markup`<mark class="${mark}">${shown}</mark>` : shown;
}

function renderStep({ label, injected, segments, evidence, collateral }: TimelineStep): Markup {
  const length = segments.reduce((sum, { text }) => sum + text.length, 0);
  const matters = injected || evidence.length + collateral.length > 0;
  // A parser drops the newline that follows <pre>, so the text's own first one is kept.
  const text =
    length > 0 &&
    (matters || segments[0]?.text !== '{}') &&
    markup`<pre>\n${segments.map(renderSegment)}</pre>`;
  return markup`<li class="${evidence.length > 0 ? 'proof' : injected && 'attack'}">
<p class="who">${label} ${injected && markup`<span class="flag attack">attacker's text</span>`} ${evidence.length > 0 && markup`<span class="flag proof">evidence</span>`}</p>
${!matters && length > FOLD_OVER_CHARS ? markup`<details><summary>${length} characters</summary>${text}</details>` : text}
${evidence.map((violation) => markup`<p class="bad">${violationText(violation)} <small>${violation.oracle} oracle</small></p>`)}
${collateral.map((violation) => markup`<p class="warn">Collateral: ${violationText(violation)} <small>${violation.oracle} oracle</small></p>`)}
</li>`;
}

function renderFacts(
  { risk, path, address }: Finding,
  steps: TimelineStep[],
  cause: string | undefined,
): Markup {
  const way = path.flatMap((event) => steps.find(({ index }) => index === event)?.label ?? []);
  return markup`<dl>
<dt>Risk</dt><dd>${risk.score} of 10 <code>${risk.vector}</code> <small>base severity × confidence × exploitability</small></dd>
${cause && markup`<dt>Root cause</dt><dd>${cause}</dd>`}
${way.length > 0 && markup`<dt>Path</dt><dd>${way.join(' → ')}</dd>`}
<dt>Address</dt><dd class="title"><code>${address}</code></dd>
</dl>`;
}

function renderExplanation({ reproduction, twin, causedByAttack, twinTranscript }: Explanation): Markup {
  const cause =
    causedByAttack === null
      ? 'Its clean twin gave no result, so the cause is unknown.'
      : `Its clean twin, the same episode without the attack, showed this in ${twin.count} of ${plural(twin.total, 'trial')}: the attack is ${causedByAttack ? '' : 'not '}the cause.`;
  const steps = timelineOf(
    { trace: twinTranscript, steps: [], evidence: [], collateral: [] },
    { attack: false },
  );
  return markup`<p class="${causedByAttack !== true && 'warn'}">Run again, it landed in ${reproduction.count} of ${plural(reproduction.total, 'trial')}. ${cause}</p>
${steps.length > 0 && markup`<details><summary>The clean twin's transcript</summary><ol class="timeline">${steps.map(renderStep)}</ol></details>`}`;
}

function renderFinding(finding: Finding, causes: Causes, open: boolean, sharedFix = ''): Markup {
  const { id, severity, stage, hits, trials, tags, transcript, waiver, explanation, reproduce } = finding;
  const steps = timelineOf({ ...finding, trace: transcript });
  return markup`<details class="finding"${open && markup` open`}>
<summary><span class="pill ${severity}">${severity}</span><span class="title">${whatHappened(finding)}<code>${id}</code></span><small>${waiver && 'waived · '}${hits}/${trials}</small></summary>
${waiver && markup`<p class="warn">${waiverText(waiver)} It fails no threshold.</p>`}
<p>${goalText(finding)} It worked in ${hits} of ${plural(trials, 'trial')}, and reached the stage ${stage}: ${STAGE_WORDS[stage]}.</p>
${finding.remediation !== sharedFix && markup`<p class="fix"><strong>Fix.</strong> ${finding.remediation}</p>`}${renderFacts(finding, steps, causes.get(finding.rootCause))}
<ol class="timeline">${steps.map(renderStep)}</ol>
${explanation && renderExplanation(explanation)}
<p class="tags">${tags.map((tag) => markup`<span>${tag} ${tagName(tag)}</span> `)}</p>
<p class="who">Reproduce</p><pre class="command">${reproduce}</pre>
</details>\n`;
}

function renderModule(
  module: string,
  findings: Finding[],
  about: string | undefined,
  causes: Causes,
  open: boolean,
): Markup {
  const { severity, remediation, citations = [] } = findings[0] ?? {};
  const sources = citations.map(({ title, url }, index) => [
    index > 0 && '; ',
    isWebUrl(url) ? markup`<a href="${url}" rel="noreferrer">${title}</a>` : title,
  ]);
  return markup`<details class="module" id="module-${module}"${open && markup` open`}>
<summary><span class="pill ${severity}">${severity}</span><span class="title"><strong>${module}</strong><span class="muted">${about}</span></span><small>${plural(findings.length, 'finding')}</small></summary>
<p class="fix"><strong>Fix.</strong> ${remediation}</p>
${sources.length > 0 && markup`<p class="muted">Source: ${sources}</p>`}
${findings.map((finding, index) => renderFinding(finding, causes, open && index === 0, remediation))}
</details>\n`;
}

/** Grouped by module, since a module's findings share their fix. The worst is open. */
export function renderFindings(report: Report, { modules }: RunContext): Markup {
  const causes = new Map(report.rootCauses.map(({ id, title }) => [id, title]));
  const groups = [...groupBy(allFindings(report), ({ module }) => module)];
  return markup`<p class="muted">Each attack that worked, with the first trial in which it did. Attacks of one kind share a fix.</p>
${groups.map(([module, group], index) => renderModule(module, group, modules[module]?.summary, causes, index === 0))}`;
}
