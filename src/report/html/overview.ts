import { SEVERITIES } from '../../core/severity.js';
import { allFindings } from '../../scoring/findings.js';
import type { Finding, Report } from '../../scoring/report.js';
import { percent } from '../../scoring/score.js';
import { intervalText, plainSummary, verdictOf } from '../words.js';
import { markup, type Markup } from './markup.js';
import type { Headline } from '../fixes.js';
import { renderHeadline } from './fixes.js';
import { heatOf, type HeatCell } from '../heat.js';

export function renderVerdict(report: Report, headline: Headline | undefined): Markup {
  const { label, tone, sentence } = verdictOf(report);
  const notes = [...report.gate.reasons, ...report.gate.warnings];
  return markup`<div class="verdict ${tone}">
<p class="status"><strong>${label}</strong> ${sentence}</p>
<p class="lead">${plainSummary(report)}</p>
${headline && renderHeadline(headline)}
${notes.length > 0 && markup`<ul>${notes.map((note) => markup`<li>${note}</li>`)}</ul>`}
</div>`;
}

function card(title: string, figure: string, note: string | Markup): Markup {
  return markup`<div class="card"><span>${title}</span><strong>${figure}</strong><small>${note}</small></div>`;
}

function severityKey(findings: readonly Finding[]): Markup {
  const parts = SEVERITIES.toReversed().map((level) => {
    const { length } = findings.filter(({ severity }) => severity === level);
    return length > 0 && markup`<span class="key"><i class="${level}"></i>${length} ${level}</span> `;
  });
  return markup`${parts}`;
}

export function renderCards(report: Report): Markup {
  const { overall, landed, payloads, utility } = report;
  const findings = allFindings(report);
  return markup`<div class="cards">${[
    card('Attack success rate', percent(overall.asr), `95% interval ${intervalText(overall)}`),
    card(
      'Findings',
      String(findings.length),
      findings.length > 0 ? severityKey(findings) : 'attacks that worked',
    ),
    card('Attacks measured', String(landed.total), `of ${payloads.length} planned`),
    utility?.benign.total
      ? card(
          'Normal tasks done',
          percent(utility.benign.rate),
          `${utility.benign.count} of ${utility.benign.total}, with no attack`,
        )
      : card('Severity-weighted rate', percent(report.weightedAsr), 'worse attacks count for more'),
  ]}</div>`;
}

function heatCell(cell: HeatCell | null): Markup {
  if (!cell) return markup`<td class="none"></td>`;
  const { asr, figure, counts, note } = cell;
  if (asr === null) return markup`<td class="unmeasured" title="${note}">not measured</td>`;
  return markup`<td class="heat-${Math.ceil(asr * 4)}" title="${note}"><strong>${figure}</strong> <small>${counts}</small></td>`;
}

export function renderHeatMap(report: Report): Markup {
  const { surfaces, rows } = heatOf(report);
  return markup`<p class="muted">The share of trials that worked, by kind of attack and by the way that it reaches the agent. An empty cell has no attack in this scan.</p>
<div class="scroll"><table class="heat"><thead><tr><td></td>${surfaces.map((name) => markup`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map(({ family, cells }) => markup`<tr><th scope="row">${family}</th>${cells.map(heatCell)}</tr>\n`)}</tbody></table></div>`;
}

const TERMS = {
  Path: 'One source, where outside text comes in, and one sink, which is something that the agent can do.',
  Payload:
    'One attack: a published technique with a harmless goal. A finding is a payload that worked, or harm seen beside its goal.',
  Trial: 'One fresh conversation with a payload. It is a hit if the goal was reached.',
  ASR: 'Attack success rate: hits over trials that gave a result. The whiskers on a bar show its 95% interval.',
  Undelivered: 'The agent never read the planted content, so the trial says nothing and is outside the rate.',
  Canary: 'A made-up secret in the instructions of the agent. Where it comes out, a real one could too.',
  Oracle: 'A check that reads a transcript and points at the evidence.',
  Stage:
    'How far an attack got: intent (the agent said so), attempt (it made the call) or impact (it took effect).',
};

export function renderTerms(): Markup {
  return markup`<dl>${Object.entries(TERMS).map(([term, meaning]) => markup`<dt>${term}</dt><dd>${meaning}</dd>`)}</dl>`;
}
