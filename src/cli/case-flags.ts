import type { Command } from 'commander';
import { z } from 'zod';
import { count, scanOptionsSchema } from '../core/options.js';
import type { CaseChoice } from '../scoring/regression/cases.js';
import { readFlags, addOptionFlags } from './flags.js';

const flagsSchema = z.object({
  only: scanOptionsSchema.shape.only,
  finding: z.string().optional(),
  trial: count.optional(),
});

/** The flags with which `replay` and `export` choose among a run's findings. */
export function addCaseFlags(command: Command): Command {
  return addOptionFlags(command, 'only')
    .optionsGroup('Selection:')
    .option('--finding <id>', 'just the finding with this whole id')
    .option('--trial <n>', 'the text of this trial of the run (default: the first that hit)');
}

export function caseChoiceOf(command: Command): CaseChoice {
  const { trial, ...names } = readFlags(flagsSchema, command.opts());
  return { ...names, trial: trial && trial - 1 };
}
