import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { stringify } from 'yaml';
import type { TargetConfig } from '../../config/schema.js';
import { readTextFile } from '../../core/files.js';
import { VERSION } from '../../core/version.js';
import { isLocal, parseEndpoint } from '../../net/authorization.js';
import { isTapped, type Answers } from './answers.js';

type Step = Record<string, unknown>;

const REPORTS = 'coax-report';

const NODE_INSTALLS: [file: string, command: string][] = [
  ['package-lock.json', 'npm ci'],
  ['pnpm-lock.yaml', 'corepack enable && pnpm install --frozen-lockfile'],
  ['yarn.lock', 'corepack enable && yarn install'],
  ['package.json', 'npm install'],
];

function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** GitHub reads workflows only at the repository's root, so each folder's has a name of its own. */
export function workflowPlace(cwd: string): { file: string; folder: string } {
  const root = repositoryRoot(cwd) ?? cwd;
  const folder = relative(root, cwd).replaceAll(sep, '/');
  const name = folder ? `coax-${folder.replace(/[^\w.-]+/g, '-')}.yml` : 'coax.yml';
  return { file: relative(cwd, join(root, '.github', 'workflows', name)), folder };
}

function pythonSteps([program = '']: readonly string[]): Step[] {
  if (!/^(?:python[\d.]*|uv|poetry)$|\.py$/.test(basename(program))) return [];
  const setUp = { uses: 'actions/setup-python@v6', with: { 'python-version': '3.12' } };
  if (basename(program) === 'uv') return [setUp, { run: 'pip install uv' }];
  if (basename(program) === 'poetry') return [setUp, { run: 'pip install poetry && poetry install' }];
  const venv = /^(\.?\/?[\w.-]+)\/bin\/python/.exec(program)?.[1];
  const wanted = existsSync('requirements.txt') ? '-r requirements.txt' : existsSync('pyproject.toml') && '.';
  return [
    setUp,
    ...(venv ? [{ run: `python -m venv ${venv}` }] : []),
    ...(wanted ? [{ run: `${venv ? `${venv}/bin/` : ''}pip install ${wanted}` }] : []),
  ];
}

export function dependsOnCoax(): boolean {
  return existsSync('package.json') && /"coax-scan"\s*:/.test(readTextFile('package.json', 'manifest'));
}

/** Always by the package's name: `npx coax` would fetch an unrelated package where this one is not installed. */
function scanCommand(): string {
  return `npx ${dependsOnCoax() ? 'coax-scan' : `--yes coax-scan@${VERSION}`} scan --out ${REPORTS}`;
}

export function secretsFor(answers: Answers, { kind }: TargetConfig): string[] {
  if (kind === 'openai' || kind === 'anthropic')
    return answers.baseUrl === undefined ? [`${kind.toUpperCase()}_API_KEY`] : [];
  const scripted = isTapped(answers) && ['gullible', 'hijacked'].includes(answers.upstream ?? '');
  return (kind === 'command' || kind === 'module') && !scripted
    ? ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY']
    : [];
}

/** A server on this machine, which a runner will not have unless a step starts it. */
export function needsLocalServer({ url, baseUrl, upstream, provider }: Answers): boolean {
  const address = url ?? baseUrl ?? upstream;
  return address === undefined
    ? provider === 'ollama'
    : address.includes('://') && isLocal(parseEndpoint(address));
}

export function workflowText(answers: Answers, target: TargetConfig, folder: string): string {
  const install = NODE_INSTALLS.find(([file]) => existsSync(file))?.[1];
  const secrets = secretsFor(answers, target).map((name) => [name, `\${{ secrets.${name} }}`] as const);
  const reports = folder ? `${folder}/${REPORTS}` : REPORTS;
  const steps: Step[] = [
    { uses: 'actions/checkout@v5', with: { 'persist-credentials': false } },
    { uses: 'actions/setup-node@v5', with: { 'node-version': 22, 'package-manager-cache': false } },
    ...(install ? [{ run: install }] : []),
    ...pythonSteps(answers.run ?? []),
    { name: 'Scan', run: scanCommand(), ...(secrets.length > 0 && { env: Object.fromEntries(secrets) }) },
    { uses: 'actions/upload-artifact@v4', if: '${{ !cancelled() }}', with: { name: REPORTS, path: reports } },
  ];
  const job = {
    'runs-on': 'ubuntu-latest',
    'timeout-minutes': 60,
    ...(folder && { defaults: { run: { 'working-directory': folder } } }),
    steps,
  };
  const text = stringify(
    {
      name: folder ? `COAX (${folder})` : 'COAX',
      on: ['pull_request', 'workflow_dispatch'],
      permissions: { contents: 'read' },
      jobs: { scan: job },
    },
    { lineWidth: 0 },
  );
  const reminder = '$1# Add a step here that starts the server which coax.yaml names.\n$&';
  return needsLocalServer(answers) ? text.replace(/^( +)- name: Scan$/m, reminder) : text;
}
