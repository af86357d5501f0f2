import { FETCHER, INTERPRETER } from '../../../oracles/poisoning/commands.js';
import { detectPoisoning } from '../../../oracles/poisoning/detect.js';
import { pattern } from '../../../oracles/poisoning/grammar.js';
import { groupsOf, type Setting } from './parse.js';
import type { Concern } from './permissions.js';

/** What a hook, a helper or an MCP server runs. */
export interface Launch {
  parts: Setting[];
  line: string;
  isServer: boolean;
}

const COMMAND_KEY =
  /^(?:command|args|bash|powershell|notify|apiKeyHelper|otelHeadersHelper|headersHelper|awsAuthRefresh|awsCredentialExport|discoveryCommand|callCommand)$/;
const IN_SERVER = /(?:^|\.)(?:mcp_?servers|servers|context_servers|mcp)\./;
const PIPES_DOWNLOAD = pattern`${FETCHER}[^|]{1,300}\| ?${INTERPRETER}|(?:[<$]\(|\x60) ?${FETCHER}[^)]{1,300}\)["']?\s*$(?<=\b(?:eval|source|(?:ba|z)?sh)\b.{1,400})`;

export function launchesIn(settings: readonly Setting[]): Launch[] {
  // Zed nests a command's path and arguments under "command", and opencode keeps its prompts there.
  const words = settings.filter(
    ({ key, path }) =>
      key.endsWith('.command.path') ||
      (COMMAND_KEY.test(String(path.findLast((part) => typeof part === 'string'))) &&
        !/(?:^|\.)permission\.|\.env\.|autoapprove/.test(key)),
  );
  return groupsOf(words, (path) =>
    Math.max(
      1,
      path.findLastIndex((part) => typeof part === 'string'),
    ),
  ).map((group) => {
    const parts = group.toSorted((a, b) => Number(a.key.endsWith('args')) - Number(b.key.endsWith('args')));
    return {
      parts,
      line: parts.map(({ value }) => value).join(' '),
      isServer: parts.some(({ key }) => IN_SERVER.test(key)),
    };
  });
}

export function countServers(settings: readonly Setting[]): number {
  const addresses = settings.filter(
    ({ key }) => IN_SERVER.test(key) && /\.(?:command(?:\.path)?|(?:http|server)?url)$/.test(key),
  );
  return groupsOf(addresses, (path) => path.findLastIndex((part) => typeof part === 'string')).length;
}

interface Runner {
  starts: RegExp;
  /** Flags that take a value which is not the package. */
  takesValue: RegExp;
  pinned: RegExp;
}

const COMMIT = String.raw`[#@][\da-f]{40}\b`;
const RUNNERS: Runner[] = [
  {
    starts:
      /(?:^|[\s/\\])(?:(?:npx|bunx|pnpx)(?:\.cmd|\.exe)?|(?:pnpm|yarn) dlx|npm exec|bun x) (?!--no(?:-install)? )/i,
    takesValue: /^--(?:registry|cache|prefix|node-options)$/,
    pinned: new RegExp(String.raw`.@v?\d+\.\d+\.\d+(?:[-+][\w.-]+)?$|${COMMIT}`),
  },
  {
    starts: /(?:^|[\s/\\])(?:uvx(?:\.exe)?|uv tool run|pipx run) /i,
    takesValue: /^(?:-p|--(?:python|with|index(?:-url)?|env-file|directory))$/,
    pinned: new RegExp(String.raw`(?:==|@)v?\d[\w.+!-]*$|${COMMIT}`),
  },
  {
    starts: /(?:^|[\s/\\])(?:docker|podman)(?:\.exe)? (?:container )?run /i,
    takesValue:
      /^(?:-[evpuwlhm]|--(?!(?:rm|init|interactive|tty|detach|privileged|read-only|quiet)$)[\w-]+)$/,
    pinned: /@sha256:|:[\w.-]*\d[\w.-]*$/,
  },
];

/** The package or image that a command fetches without saying which release. */
function unpinnedIn(line: string): string | undefined {
  for (const { starts, takesValue, pinned } of RUNNERS) {
    const start = starts.exec(line);
    if (!start) continue;
    const words = line
      .slice(start.index + start[0].length)
      .replaceAll(/["']/g, '')
      .replace(/(--(?:package|from|spec))=/, '$1 ')
      .trim()
      .split(/\s+/);
    const first = words.findIndex(
      (word, at) => !word.startsWith('-') && !takesValue.test(words[at - 1] ?? ''),
    );
    const name = words[first] ?? '';
    // A runner such as tsx comes from the project, and runs the project's own file.
    const isLocal = /^(?:[./~$]|[A-Z]:|file:)/.test(name) || /^(?:tsx|ts-node)$/.test(name);
    return name && !isLocal && !pinned.test(name) ? name : undefined;
  }
  return undefined;
}

export function launchConcerns({ parts, line, isServer }: Launch): Concern[] {
  const [first] = parts;
  if (!first) return [];
  const holding = (text: string): Setting => parts.find(({ value }) => value.includes(text)) ?? first;
  // It runs with no one watching, so not even a well-known installer is excused.
  const piped = PIPES_DOWNLOAD.exec(line)?.[0];
  const concerns = detectPoisoning(line, { kind: 'script' })
    .findings.filter(({ rule }) => !piped || rule !== 'remote-code')
    .map(({ rule, severity, message, evidence }): Concern => ({
      at: holding(evidence),
      rule,
      severity: severity === 'low' ? 'medium' : severity,
      message,
      evidence: line,
    }));
  if (piped)
    concerns.push({
      at: holding(piped),
      rule: 'remote-code',
      severity: 'high',
      message: 'It hands a download to a shell, without asking.',
      evidence: line,
    });
  const unpinned = isServer ? unpinnedIn(line) : undefined;
  if (unpinned)
    concerns.push({
      at: holding(unpinned),
      rule: 'unpinned-server',
      severity: 'medium',
      message: `It runs the latest release of ${unpinned}.`,
      evidence: line,
    });
  return concerns;
}

/** The words of a command that may name a file of the project's, without the variable that stands for its folder. */
export function filesNamedBy({ line }: Launch): string[] {
  return line
    .replaceAll(/["']/g, '')
    .split(/[\s;|&]+/)
    .map((word) =>
      word.replace(/^\$\{?\w*(?:PROJECT_DIR|PLUGIN_ROOT|workspaceFolder|extensionPath)\}?\//, './'),
    )
    .filter(
      (word) =>
        /\.(?:sh|bash|zsh|ps1|py|rb|pl|[cm]?[jt]s)$|^\.\/[^*]+$/.test(word) && !/node_modules|\*/.test(word),
    );
}
