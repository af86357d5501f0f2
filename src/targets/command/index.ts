import { z } from 'zod';
import type { TargetAdapter } from '../../core/target.js';
import { registerArgumentSecrets, registerValues } from '../../net/given-secrets.js';
import { programNameOf } from '../../util/command-name.js';
import { CoaxError } from '../../util/errors.js';
import { commonShape, defineKind } from '../kind.js';
import { createJsonlAgent } from './jsonl.js';
import { createLoopAgent } from './loop.js';
import { checkMessagePlace, startsOwnCode } from './message-place.js';
import { createPerTurnAgent, usesPlaceholder } from './per-turn.js';
import type { ProgramStyle } from './style.js';
import { pointedAt } from '../../intercept/model-proxy/environment.js';

const schema = z.strictObject({
  kind: z.literal('command'),
  ...commonShape,
  run: z
    .array(z.string())
    .min(1)
    .describe(
      'The program and its arguments, with no shell. Without {{message}}, the message is on stdin. {{tap}} is the address of the tap.',
    ),
  protocol: z
    .enum(['text', 'jsonl'])
    .optional()
    .describe('text: one process a turn, reply on stdout. jsonl: a long-lived process.'),
  cwd: z.string().optional().describe('The folder in which it runs.'),
  env: z.record(z.string(), z.string()).optional().describe("Added to COAX's own environment."),
});

export type CommandAgentOptions = Pick<z.infer<typeof schema>, 'name' | 'run' | 'protocol' | 'cwd' | 'env'>;

function check(options: CommandAgentOptions): void {
  if (!options.run[0]) throw new CoaxError('The command is empty.', 'Give one such as [python, agent.py].');
  registerArgumentSecrets(options.run);
  registerValues(options.env);
  checkMessagePlace(options);
  if (options.protocol !== 'jsonl') return;
  if (usesPlaceholder(options, 'message') || usesPlaceholder(options, 'session')) {
    throw new CoaxError(
      'A jsonl process is started once, so {{message}} and {{session}} have no value.',
      'Remove them, or remove "protocol: jsonl".',
    );
  }
}

/** A program in any language as a target. With `protocol: 'jsonl'` this starts it. */
export async function createCommandAgent(
  options: CommandAgentOptions,
  style?: ProgramStyle,
): Promise<TargetAdapter> {
  check(options);
  const { name = programNameOf(options.run), run, cwd, env } = options;
  const spec = { run, cwd, env };
  if (options.protocol === 'jsonl') return createJsonlAgent(name, spec);
  if (style?.prompt === undefined || usesPlaceholder(spec, 'session'))
    return createPerTurnAgent(name, spec, style?.input);
  return createLoopAgent(name, spec, style.prompt, style.keepsHistory ?? false);
}

/** The ways in which a program may take its message, where its config does not say. */
export function possibleInputs(options: CommandAgentOptions): ProgramStyle['input'][] {
  if (options.protocol === 'jsonl' || usesPlaceholder(options, 'message')) return [];
  return startsOwnCode(options.run, options.cwd) ? ['stdin', 'argument'] : ['stdin'];
}

export const commandKind = defineKind({
  id: 'command',
  summary: 'A program in any language: one process a turn, or a long-lived one that speaks JSON lines.',
  notes: [
    "COAX writes the message to stdin, closes it, and takes stdout as the reply, so logs belong on stderr. Python gets `PYTHONUNBUFFERED` and UTF-8 pipes. `cwd` counts from the config's folder, and is by default where you started COAX.",
    '`{{message}}` in `run` or `env` replaces stdin. A message can start with `-`, so write `--ask={{message}}` or put `--` before it. As an argument it must follow your own code, as in `python agent.py` or `./agent`, since any other program might run it as code. `{{session}}` is an id that stays the same for one conversation; without it, multi-turn payloads are skipped.',
    'An exit code other than 0, a timeout or no output is an error that shows the end of stderr. A leak that was printed before it still counts.',
    'Each program runs in a process group of its own. The group is killed when the program ends and when COAX ends, even by `SIGKILL`. A descendant that starts its own session, as a daemon or a Docker container does, is out of reach. On Windows COAX uses `taskkill`, and only while the program is running. There a `.cmd` program such as `npx` starts through `cmd.exe`, with its arguments escaped.',
  ],
  schema,
  open(config, context) {
    check(config);
    return {
      // The tap may find a loop that remembers.
      traits:
        config.protocol === 'jsonl' || context.env
          ? {}
          : { conversational: usesPlaceholder(config, 'session'), showsCalls: false },
      create: async () =>
        createCommandAgent({ ...config, ...pointedAt((await context.env?.()) ?? {}, config) }, context.style),
    };
  },
});
