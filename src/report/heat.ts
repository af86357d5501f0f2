import { SURFACES } from '../core/payload.js';
import type { Report } from '../scoring/report.js';
import { percent, scoreOf } from '../scoring/score.js';
import { countsText } from './words.js';
import { groupBy } from '../util/lists.js';

export interface HeatCell {
  asr: number | null;
  figure: string;
  counts: string;
  note: string;
}

export interface HeatMap {
  surfaces: string[];
  /** A cell is null where the scan has no payload. */
  rows: { family: string; cells: (HeatCell | null)[] }[];
}

/** The ASR of each family on each surface. */
export function heatOf({ payloads }: Report): HeatMap {
  const surfaces = SURFACES.filter((name) => payloads.some(({ surface }) => surface === name));
  const rows = [...groupBy(payloads, ({ family }) => family)].map(([family, group]) => ({
    family,
    cells: surfaces.map((name) => {
      const members = group.filter(({ surface }) => surface === name);
      if (members.length === 0) return null;
      const score = scoreOf(members);
      return {
        asr: score.asr,
        figure: percent(score.asr),
        counts: `${score.hits}/${score.trials}`,
        note: countsText(score),
      };
    }),
  }));
  return { surfaces, rows };
}
