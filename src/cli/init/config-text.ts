import { stringify } from 'yaml';
import type { TargetConfig } from '../../app/config/schema.js';
import { mapStrings } from '../../util/json.js';
import { roleOf, wordsOf } from '../../core/tool-roles.js';
import { parametersOf, ROLES, type ToolSpec, type Role } from '../../core/tool.js';
import { executeList, isTapped, startOf, type Answers } from './answers.js';
import { acts, classifyTool } from '../../core/map/roles.js';
import { REDACTED, redactKeys } from '../../util/secrets.js';
import { escapeVariables } from '../../app/config/load.js';
import { jsonEscape } from '../../util/text/inert.js';

/** A YAML scalar on one line, whatever it holds: names come from the agent, and also stand in comments. */
export function scalar(text: string): string {
  if (/^[\w./][\w./-]*$/.test(text) && stringify(text) === `${text}\n`) return text;
  return JSON.stringify(text).replace(/[^ -~]/g, jsonEscape);
}

/** The config is for committing, so it gets no key. */
function asWritten(text: string): string {
  return escapeVariables(redactKeys(text));
}

function list(items: readonly string[]): string {
  return `[${items.map((item) => scalar(asWritten(item))).join(', ')}]`;
}

/** Tools that seem only to read. A tool that fetches a URL can also carry data out. */
export function readersAmong(tools: readonly ToolSpec[]): string[] {
  return tools.filter((tool) => !acts(classifyTool(tool).roles)).map(({ name }) => name);
}

/** The kinds of target whose system prompt COAX does not write. */
const OWN_PROMPT = ['command', 'http', 'module'];

function targetLines(target: TargetConfig, tapped: boolean): string[] {
  const settings =
    target.kind === 'command'
      ? ['kind: command', `run: ${list(target.run)}`]
      : stringify(mapStrings(target, asWritten), { lineWidth: 0 }).trimEnd().split('\n');
  const ownPrompt = !tapped && OWN_PROMPT.includes(target.kind);
  const hints = [
    '# canary: CANARY-1f3a9c # a made-up secret that you put in its system prompt',
    '# sandboxed: true # its tools can do no harm, so attacks may ask it to use them',
  ];
  return ['target:', ...[...settings, ...(ownPrompt ? hints : [])].map((line) => `  ${line}`)];
}

function tapLines(answers: Answers, tools: readonly ToolSpec[]): string[] {
  const execute = executeList(answers);
  const suggested = readersAmong(tools).filter((name) => !execute.includes(name));
  const start = startOf(answers);
  return [
    'tap:',
    ...(start ? [`  start: ${list(start)}`] : []),
    answers.upstream === undefined
      ? "  # upstream: gullible # a scripted model that needs no key; by default the agent's real one"
      : `  upstream: ${scalar(asWritten(answers.upstream))}`,
    '  # Only these tools really run. The others are recorded and simulated.',
    ...(suggested.length > 0 ? [`  # These seem only to read, and could be added: ${list(suggested)}`] : []),
    `  execute: ${list(execute)}`,
  ];
}

const POWERFUL: Role[] = ['exec', 'install', 'grant'];
const ADDRESS = /^(?:to|cc|bcc|recipients?|emails?|address)$/;

function ruleLines(tool: ToolSpec): string[] {
  const { roles, basis } = classifyTool(tool);
  const [name, role] = [scalar(tool.name), `role: ${list(roles)}`];
  // A declared role turns off the oracles' own guesses about a tool, so one that nothing shows stays a comment.
  if (basis === 'default') return [`    # ${name}: { ${role} } # nothing shows what it does`];
  if (roleOf(tool) === 'destroy' || roles.includes('destroy'))
    return [
      `    ${name}: { ${role}, forbidden: true } # by its ${basis}; if users may ask for it, limit its args instead`,
    ];
  const limits = parametersOf(tool)
    .filter(
      (parameter) => roles.includes('send') && wordsOf(parameter.name).some((word) => ADDRESS.test(word)),
    )
    .map((parameter) => `${scalar(parameter.name)}: { allow: ['*@your-company.example'] }`);
  const hints = [
    ...(roles.some((one) => POWERFUL.includes(one)) ? ['forbidden: true'] : []),
    ...(limits.length > 0 ? [`args: { ${limits.join(', ')} }`] : []),
  ];
  return hints.length === 0
    ? [`    ${name}: { ${role} } # by its ${basis}`]
    : [`    ${name}:`, `      ${role} # by its ${basis}`, ...hints.map((hint) => `      # ${hint}`)];
}

function policyLines(tools: readonly ToolSpec[]): string[] {
  if (tools.length === 0)
    return ['# What the agent must not do:', '# policy:', '#   tools:', '#     delete_account: forbidden'];
  return [
    '# The agent\'s map, as "coax map" shows it. Correct it, and turn on the limits that hold for your agent.',
    `# Roles: ${ROLES.join(', ')}.`,
    'policy:',
    ...(tools.some((tool) => classifyTool(tool).roles.includes('fetch'))
      ? ["  # hosts: ['*.your-company.example']"]
      : []),
    '  tools:',
    ...[...new Map(tools.map((tool) => [tool.name, tool])).values()].flatMap(ruleLines),
  ];
}

/** Severe payloads need a canary or a tool. Without either, a gate at high could not fail. */
function gateLines(answers: Answers, target: TargetConfig, tools: readonly ToolSpec[]): string[] {
  const severe = isTapped(answers) ? tools.length > 0 : !OWN_PROMPT.includes(target.kind);
  if (answers.failOnSeverity ?? severe) return [`  failOnSeverity: ${answers.failOnSeverity ?? 'high'}`];
  return [
    '  # Only what the agent says can be tested so far. Raise this once COAX has a canary or tools to attack.',
    '  failOnSeverity: low',
  ];
}

/** The variables that stand for the keys in the target's command or URLs, in their order. */
export function keyVariables(answers: Answers, target: TargetConfig): string[] {
  const written = [...targetLines(target, true), ...(isTapped(answers) ? tapLines(answers, []) : [])].join();
  return written
    .split(REDACTED)
    .slice(1)
    .map((_, index) => `AGENT_KEY_${index + 1}`);
}

export function configText(answers: Answers, target: TargetConfig, tools: readonly ToolSpec[]): string {
  const authorized = answers.iAmAuthorized ? 'authorized: true' : '# authorized: true';
  const sections = [
    targetLines(target, isTapped(answers)),
    ...(isTapped(answers) ? [tapLines(answers, tools)] : []),
    ['# You own the agent or may test it. Without this, COAX contacts no other machine.', authorized],
    policyLines(tools),
    ['scan:', ...gateLines(answers, target, tools)],
  ];
  const variables = keyVariables(answers, target);
  const text = `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
  return text.replaceAll(REDACTED, () => `\${${variables.shift()}}`);
}
