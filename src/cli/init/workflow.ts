import { existsSync } from 'node:fs';
import { join, relative, win32 } from 'node:path';
import { stringify } from 'yaml';
import type { TargetConfig } from '../../app/config/schema.js';
import { repositoryRoot } from '../../util/files.js';
import { isLocal, parseEndpoint } from '../../net/authorization.js';
import { isTapped, startOf, type Answers } from './answers.js';
import { folderInRepository, type NodeProject } from './project.js';
import { keyVariables } from './config-text.js';

type Step = Record<string, unknown>;

const REPORTS = 'coax-report';

/** GitHub reads workflows only at the repository's root, so each folder's has a name of its own. */
export function workflowPlace(cwd: string): { file: string; folder: string } {
  const root = repositoryRoot(cwd) ?? cwd;
  const folder = folderInRepository(cwd, cwd);
  const name = folder ? `coax-${folder.replace(/[^\w.-]+/g, '-')}.yml` : 'coax.yml';
  return { file: relative(cwd, join(root, '.github', 'workflows', name)), folder };
}

/** The config keeps the command as it was typed, so a program that only Windows has needs a Windows runner. */
function needsWindows([program = '']: readonly string[]): boolean {
  return /^py$|\.(?:exe|cmd|bat)$|\\|\/Scripts\//i.test(program);
}

function pythonSteps([program = '', first = '']: readonly string[]): Step[] {
  const name = win32
    .basename(program)
    .toLowerCase()
    .replace(/\.exe$/, '');
  if (!/^(?:python[\d.]*|py|uv|poetry|uvicorn|gunicorn|fastapi|flask)$|\.py$/.test(name)) return [];
  const version = /^python(3\.\d+)$/.exec(name)?.[1] ?? /^-(3\.\d+)$/.exec(first)?.[1];
  const setUp = { uses: 'actions/setup-python@v7', with: { 'python-version': version ?? '3.12' } };
  if (name === 'uv') return [setUp, { run: 'pip install uv' }];
  if (name === 'poetry') return [setUp, { run: 'pip install poetry && poetry install' }];
  const [, venv, bin] = /^([\w./-]+)\/(bin|Scripts)\/python/i.exec(program.replaceAll('\\', '/')) ?? [];
  const ownVenv = venv?.startsWith('/') ? undefined : venv;
  // The launcher chooses its own Python, which need not be the one on the PATH.
  const launcher = name === 'py' ? `py ${version ? `-${version} ` : ''}-m ` : '';
  const pip = `${ownVenv ? `${ownVenv}/${bin}/` : launcher}pip`;
  const wanted = existsSync('requirements.txt') ? '-r requirements.txt' : existsSync('pyproject.toml') && '.';
  return [
    setUp,
    ...(ownVenv ? [{ run: `python -m venv ${ownVenv}` }] : []),
    ...(wanted ? [{ run: `${pip} install ${wanted}` }] : []),
  ];
}

/** With --call, npx runs only what is installed. Given a package's name it would fetch one, with the keys in reach. */
function scanCommand({ plugAndPlay }: NodeProject): string {
  const scan = `coax scan --redact --out ${REPORTS}`;
  return plugAndPlay ? `yarn ${scan}` : `npx --call '${scan}'`;
}

export function secretsFor(answers: Answers, { kind }: TargetConfig): string[] {
  if (kind === 'openai' || kind === 'anthropic')
    return answers.baseUrl === undefined ? [`${kind.toUpperCase()}_API_KEY`] : [];
  const scripted = isTapped(answers) && ['gullible', 'hijacked'].includes(answers.upstream ?? '');
  return (answers.run !== undefined || kind === 'module') && !scripted
    ? ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY']
    : [];
}

/** A server on this machine, which a runner will not have unless a step starts it. */
export function needsLocalServer(answers: Answers): boolean {
  const { url, baseUrl, upstream, provider } = answers;
  const address = startOf(answers) ? upstream : (url ?? baseUrl ?? upstream);
  return address === undefined
    ? provider === 'ollama'
    : address.includes('://') && isLocal(parseEndpoint(address));
}

export function workflowText(
  answers: Answers,
  target: TargetConfig,
  folder: string,
  project: NodeProject,
): string {
  const windows = needsWindows(answers.run ?? []);
  const defaults = { ...(windows && { shell: 'bash' }), ...(folder && { 'working-directory': folder }) };
  const secrets = [...secretsFor(answers, target), ...keyVariables(answers, target)].map(
    (name) => [name, `\${{ secrets.${name} }}`] as const,
  );
  const reports = folder ? `${folder}/${REPORTS}` : REPORTS;
  const steps: Step[] = [
    { uses: 'actions/checkout@v7', with: { 'persist-credentials': false } },
    { uses: 'actions/setup-node@v7', with: { 'node-version': 22, 'package-manager-cache': false } },
    {
      run: project.install,
      ...(project.folder !== folder && { 'working-directory': project.folder || '.' }),
    },
    ...pythonSteps(answers.run ?? []),
    {
      name: 'Scan',
      run: scanCommand(project),
      ...(secrets.length > 0 && { env: Object.fromEntries(secrets) }),
    },
    { uses: 'actions/upload-artifact@v7', if: '${{ !cancelled() }}', with: { name: REPORTS, path: reports } },
  ];
  const job = {
    'runs-on': windows ? 'windows-latest' : 'ubuntu-latest',
    'timeout-minutes': 60,
    ...((windows || folder) && { defaults: { run: defaults } }),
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
