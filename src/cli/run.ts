import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { loadDotEnv } from '../app/config/dot-env.js';
import { refuseBlanks } from '../util/command-name.js';
import { CoaxError, EXIT, isCoaxError, messageOf } from '../util/errors.js';
import { redact } from '../util/secrets.js';
import { VERSION } from '../util/version.js';
import { inertInTerminal } from '../util/text/inert.js';
import { COMMANDS } from './command-list.js';
import { Io, type Terminal } from './io.js';
import { withdrawAfterFailure } from './withdraw.js';
import { FEATURES } from '../app/loaded.js';
import { cliFor } from './for-features.js';
import { DASHES_BEFORE_COMMAND } from '../util/command-name.js';
import { arrangeHelp } from './help.js';
import { isInterruption } from '../core/target-error.js';

function addOutputFlags(command: Command): void {
  if (command.commands.length > 0) return command.commands.forEach(addOutputFlags);
  command
    .optionsGroup('Output:')
    .option('--json', 'write one JSON document to stdout, and all else to stderr')
    .option('--color', 'force colour on')
    .option('--no-color', 'force colour off');
}

export async function buildProgram(args: string[], rest: string[], io: Io): Promise<Command> {
  const program = new Command('coax')
    .description('Red-team an LLM agent that you own or are authorized to test.')
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => io.terminal.stdout.write(text),
      writeErr: (text) => io.terminal.stderr.write(text),
    })
    .showHelpAfterError('Add --help to see the usage.');
  const tables = [COMMANDS, ...FEATURES.map(({ commands = {} }) => commands)];
  const all = [...new Set(tables.flatMap((table) => Object.keys(table)))].sort();
  const asked = all.filter((name) => name === args[0]);
  for (const name of asked.length > 0 ? asked : all) {
    const command = program.command(name);
    (await COMMANDS[name]?.())?.define(command, io, rest);
    for (const { commands } of FEATURES) await commands?.[name]?.(command, cliFor(io, rest));
  }
  addOutputFlags(program);
  arrangeHelp(program);
  return program;
}

/** npm's launcher for PowerShell never sees a bare "--", so the agent's command arrives as stray arguments. */
function lacksDashes(error: unknown, program: Command | undefined, argv: readonly string[]): boolean {
  if (!(error instanceof CommanderError) || argv.includes('--')) return false;
  const command = program?.commands.find((one) => one.name() === argv[0]);
  const [first = '-'] = command?.args.slice(command.registeredArguments.length) ?? [];
  return !first.startsWith('-') && command?.usage().includes('-- <command') === true;
}

function reportFailure(error: unknown, io: Io): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
  const failure =
    isCoaxError(error) || error instanceof CommanderError
      ? error
      : new CoaxError(`Unexpected error: ${messageOf(error)}`, 'Set COAX_DEBUG=1 to see where.');
  const exitCode = isInterruption(failure) ? EXIT.interrupted : failure.exitCode;
  const message = redact(failure.message);
  const fix = isCoaxError(failure) && failure.fix ? redact(failure.fix) : undefined;
  // Commander has printed its own.
  if (isCoaxError(failure))
    io.note(`${io.colors.red('error:')} ${inertInTerminal(fix ? `${message}\n${fix}` : message)}`);
  if (process.env.COAX_DEBUG && !/^(?:0|false)$/i.test(process.env.COAX_DEBUG))
    io.note(inertInTerminal(redact(inspect(error))));
  if (io.json) io.printJson({ error: { message, fix }, gate: { exitCode, reasons: [message] } });
  return exitCode;
}

/** Runs a command line and gives its exit code. It never throws. */
export async function runCli(argv: readonly string[], terminal: Terminal): Promise<number> {
  const io = new Io(terminal);
  const split = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const args = argv.slice(0, split);
  if (args.includes('--json')) io.useJson();
  const colorFlag = args.findLast((arg) => arg === '--color' || arg === '--no-color');
  if (colorFlag) io.color = colorFlag === '--color';
  let program: Command | undefined;
  try {
    loadDotEnv();
    program = await buildProgram(args, argv.slice(split + 1), io);
    refuseBlanks(argv);
    await Promise.race([
      program.parseAsync(args, { from: 'user' }),
      ...(terminal.crashed ? [terminal.crashed] : []),
    ]);
    return io.exitCode;
  } catch (error) {
    const exitCode = reportFailure(error, io);
    if (exitCode !== EXIT.ok && lacksDashes(error, program, argv)) io.note(DASHES_BEFORE_COMMAND);
    if (program && exitCode !== EXIT.ok)
      await withdrawAfterFailure(program).catch((failure: unknown) =>
        io.note(inertInTerminal(`warning: An earlier verdict is still there. ${messageOf(failure)}`)),
      );
    return exitCode;
  }
}
