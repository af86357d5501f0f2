import type { Command } from 'commander';
import type { TargetConfig } from '../../app/config/schema.js';
import { CoaxError } from '../../util/errors.js';
import { redact, redactKeys } from '../../util/secrets.js';
import type { ToolSpec } from '../../core/tool.js';
import { registerArgumentSecrets, registerValues } from '../../net/given-secrets.js';
import { answersFrom, executeList, isTapped, namedTargets, targetOf, type Answers } from '../init/answers.js';
import { configText, keyVariables, readersAmong, scalar } from '../init/config-text.js';
import { refuseToReplace, writeAll } from '../init/files.js';
import { interview, leavesMachine, withPrompts } from '../init/interview.js';
import { probe } from '../init/probe.js';
import { nodeProject, type NodeProject } from '../init/project.js';
import { needsLocalServer, secretsFor, workflowPlace, workflowText } from '../init/workflow.js';
import type { Io } from '../io.js';
import { findConfigFile } from '../../util/config-file.js';
import { applicable } from '../../util/lists.js';

const CONFIG_FILE = 'coax.yaml';

function nextSteps(
  answers: Answers,
  target: TargetConfig,
  tools: readonly ToolSpec[],
  { dependsOnCoax, plugAndPlay }: NodeProject,
): string[] {
  // Where it is not installed, npx would fetch an unrelated package.
  const coax = dependsOnCoax ? `${plugAndPlay ? 'yarn' : 'npx'} coax` : 'coax';
  const secrets = secretsFor(answers, target);
  const keys = keyVariables(answers, target);
  return applicable([
    [
      keys.length > 0,
      `Keys were left out of ${CONFIG_FILE}. Set ${keys.join(' and ')} in the environment or in .env.`,
    ],
    [
      answers.run?.some((word) => redact(word) !== redactKeys(word)) ?? false,
      `If a word of the command is a password, then before you commit ${CONFIG_FILE}, put "\${NAME}" in its place and set that variable.`,
    ],
    [tools.length > 0, `Review the policy in ${CONFIG_FILE}, which is a guess from the tools' definitions.`],
    [
      leavesMachine(answers) && !answers.iAmAuthorized,
      `If you own the agent or may test it, set "authorized: true" in ${CONFIG_FILE}.`,
    ],
    [
      answers.upstream === 'gullible',
      'The scripted model obeys every attack, so the gate will fail. Remove tap.upstream to test your real model.',
    ],
    [
      answers.upstream === 'hijacked',
      `${executeList(answers).length > 0 ? 'Give' : 'List the tools to test in tap.execute, and give'} each tool under test its fixtures, success and denial in policy.tools. Those tools will really run.`,
    ],
    [answers.workflow && secrets.length > 0, `Add ${secrets.join(' or ')} to the repository's secrets.`],
    [answers.workflow && keys.length > 0, `Add ${keys.join(' and ')} to the repository's secrets.`],
    [answers.workflow && needsLocalServer(answers), 'Add a step to the workflow that starts your server.'],
    [
      answers.workflow && !dependsOnCoax,
      "The workflow runs the project's own copy of COAX. Add coax-scan as a dev dependency, from its git URL or a packed file, and commit package.json and its lock file.",
    ],
    [true, `Run "${coax} doctor", then "${coax} scan".`],
  ]);
}

async function init(given: Answers, io: Io): Promise<void> {
  const interactive = !given.yes && !io.json && Boolean(process.stdin.isTTY && io.terminal.stderr.isTTY);
  if (!interactive && !given.yes && namedTargets(given) === 0) {
    throw new CoaxError(
      'No target is named, and there is no terminal to ask on.',
      'Give "-- <command>", --url, --target or --model, or --yes for the mock.',
    );
  }
  const workflow = workflowPlace(process.cwd());
  if (!given.force) refuseToReplace(findConfigFile());
  if (!given.force && given.workflow) refuseToReplace(workflow.file, ', or --no-workflow to keep it');
  const answers = interactive ? await withPrompts((ask) => interview(given, ask)) : given;

  const target = targetOf(answers);
  registerArgumentSecrets(answers.run ?? []);
  registerValues([answers.url, answers.baseUrl, answers.upstream]);
  const probes = answers.probe && target.kind !== 'mock' && answers.model === undefined;
  if (probes) io.note('Sending the agent a benign message…');
  const tools = probes ? await probe(answers, target, io.terminal.interrupts()) : [];
  if (interactive && isTapped(answers) && tools.length > 0 && answers.execute === undefined) {
    const readers = readersAmong(tools).map(scalar).join(', ') || 'none';
    const question = `Which tools may really run in a scan? These seem only to read: ${readers}.`;
    const chosen = await withPrompts((ask) => ask(question, 'none'));
    answers.execute = chosen === 'none' ? '' : chosen;
  }

  const project = nodeProject(process.cwd());
  const files = new Map([[CONFIG_FILE, configText(answers, target, tools)]]);
  if (answers.workflow) files.set(workflow.file, workflowText(answers, target, workflow.folder, project));
  writeAll(files, answers.force ?? false);
  const result = {
    files: [...files.keys()],
    tools: tools.map(({ name }) => name),
    next: nextSteps(answers, target, tools, project),
  };
  io.result(result, () =>
    [`Wrote ${result.files.join(' and ')}.`, '', 'Next:', ...result.next.map((step) => `  ${step}`)].join(
      '\n',
    ),
  );
}

export function define(command: Command, io: Io, rest: string[]): void {
  command
    .description('write a coax.yaml and a GitHub workflow for your agent')
    .usage('[options] [-- <command…>]')
    .optionsGroup('Target:')
    .option('--upstream <url>', "for a command: the model API's URL, or gullible, or hijacked")
    .option('--execute <tools>', 'for a command: the tools that may really run, with commas between')
    .option('--no-tap', 'for a command: scan only its replies')
    .option('--url <url>', 'an agent behind this HTTP endpoint; a command starts it through the tap')
    .option('--reply-path <path>', 'for --url: the path to the text in its JSON reply')
    .option('--target <file>', 'a .ts, .js or .mjs module that exports the target')
    .option('--model <name>', 'a bare model, in a simulated world')
    .option('--provider <id>', 'for --model: openai, anthropic or ollama')
    .option('--base-url <url>', "for --model: its API's URL")
    .option('--i-am-authorized', 'you own the target, or have permission to test it')
    .optionsGroup('Files:')
    .option(
      '--fail-on-severity <level>',
      'the threshold to write (default: high, or low where only replies can be tested)',
    )
    .option('--no-probe', 'do not send the agent a benign message to check it and see its tools')
    .option('--no-workflow', 'write only the config')
    .option('-y, --yes', 'ask nothing')
    .option('--force', 'replace files that exist')
    .action((flags: object) => init(answersFrom(flags, rest), io));
}
