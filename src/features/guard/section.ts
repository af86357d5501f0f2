import { z } from 'zod';
import { code, paragraph, type SectionMaker } from '../../report/blocks.js';
import { someOf } from '../../scoring/paths.js';
import { isObject } from '../../util/json.js';
import { plural } from '../../report/words.js';

/** The config that a scan wrote for the guard. */
export const fixSchema = z.object({
  file: z.string(),
  defenses: z.record(z.string(), z.unknown()),
  /** How many findings it stops when their transcripts are played past it, and the ids of the others. */
  stops: z.int(),
  left: z.array(z.string()),
  /** How many of the benign tasks that it was checked against the agent had completed. */
  benignTasks: z.int(),
  /** The scan that measures it, and the command that enforces it. */
  verify: z.string(),
  run: z.string(),
});
export type Fix = z.infer<typeof fixSchema>;

export const fixSection: SectionMaker = ({ guard }) => {
  if (!guard) return undefined;
  const { file, defenses, stops, left, benignTasks, verify, run } = guard;
  const toolGuard = defenses['tool-guard'];
  const denied = isObject(toolGuard) && Array.isArray(toolGuard.deny) ? toolGuard.deny.map(String) : [];
  const checked =
    benignTasks > 0
      ? `and changes nothing in ${benignTasks === 1 ? 'the benign task' : `the ${benignTasks} benign tasks`} that the agent completed`
      : 'and no benign task was completed to show what it costs';
  const notes = [
    denied.length > 0 &&
      'No benign task needed the tools that it takes away. To keep one, add a task that uses it and scan again.',
    left.length > 0 && `It does not stop ${someOf(left)}.`,
  ].filter((note) => note !== false);
  return {
    heading: 'A config for the guard',
    blocks: [
      paragraph(
        `On this run's transcripts, ${file} stops ${stops} of ${plural(stops + left.length, 'finding')}, ${checked}.${denied.length > 0 ? ` It takes away ${someOf(denied)}.` : ''}`,
      ),
      code(
        [
          'defenses:',
          ...Object.entries(defenses).map(([id, settings]) => `  ${id}: ${JSON.stringify(settings)}`),
        ].join('\n'),
      ),
      ...notes.map((note) => paragraph(note, 'warn')),
      paragraph('Measure it with a second scan, and then run it in front of the model, whose API is at URL:'),
      code(`${verify}\n${run}`),
    ],
  };
};
