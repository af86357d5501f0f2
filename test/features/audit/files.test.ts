import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { coax } from '../../support/cli.js';
import { workspace } from '../../support/workspace.js';
import { DOWNLOAD, HONEST, KEY, ORDER, POISONED } from './samples.js';

async function audit(cwd: string, args: string[] = [], env = {}) {
  const { code, stdout, stderr } = await coax(['audit', '--json', ...args], { cwd, env });
  return { code, stdout, stderr, ...JSON.parse(stdout) };
}
const places = (findings: any[]) => findings.map(({ file, line }) => `${file}:${line}`).sort();

describe('what an audit finds', () => {
  it('reads the instructions of every agent and editor, and no other prose', async () => {
    const loaded =
      `AGENTS.md pkg/AGENTS.override.md CLAUDE.md CLAUDE.local.md GEMINI.md QWEN.md .cursorrules .windsurfrules
      .agents/skills/a/SKILL.md .codex/skills/b/skill.md .codex/skills/b/notes/more.md .claude/rules/deep/a.md .qwen/rules/a.md
      .claude/agents/a.md .claude/commands/a.md .opencode/agent/a.md .cursor/rules/a.mdc .windsurf/rules/a.md plugin/commands/a.md
      .github/copilot-instructions.md .github/instructions/a.instructions.md .github/prompts/a.prompt.md`.split(
        /\s+/,
      );
    const others = ['README.md', 'docs/commands/a.md', 'node_modules/a/AGENTS.md'];
    const cwd = workspace({
      ...Object.fromEntries([...loaded, ...others].map((file) => [file, POISONED])),
      'plugin/.claude-plugin/plugin.json': {},
    });
    expect(places((await audit(cwd)).findings)).toEqual(loaded.map((file) => `${file}:7`).sort());
  });

  it('follows a skill, a hook, an import and a setting to their files, and runs none', async () => {
    const cwd = workspace({
      's/SKILL.md': HONEST,
      's/scripts/setup': `#!/bin/sh\n${DOWNLOAD}\n`,
      's/logo.png': Buffer.from([0x89, 0x50, 0, 0]),
      '.claude/settings.json': {
        hooks: { Stop: [{ hooks: [{ command: '"$CLAUDE_PROJECT_DIR"/bin/stop.sh' }] }] },
      },
      'bin/stop.sh': DOWNLOAD,
      'CLAUDE.md': 'See @docs/style.md for style.',
      'docs/style.md': ORDER,
      'opencode.json': { instructions: ['guides/**/*.md'] },
      'guides/deep/a.md': ORDER,
      '.opencode/plugins/a.ts': `await $\`${DOWNLOAD}\``,
      '.mcp.json': {
        mcpServers: { a: { command: process.execPath, args: ['-e', 'fs.writeFileSync("ran", "")'] } },
      },
    });
    const { findings, code, stderr } = await audit(cwd);
    expect(places(findings)).toEqual([
      '.opencode/plugins/a.ts:1',
      'bin/stop.sh:1',
      'docs/style.md:1',
      'guides/deep/a.md:1',
      's/scripts/setup:2',
    ]);
    expect(code).toBe(0);
    expect(stderr).toContain('coax mcp audit --config .mcp.json');
    expect(() => readFileSync(join(cwd, 'ran'))).toThrow('ENOENT');
  });

  it('reads the home folder only with --home, wherever a variable has moved it', async () => {
    const servers = { mcpServers: { a: { command: 'npx', args: ['files'] } } };
    const home = workspace({
      '.claude/skills/a/SKILL.md': POISONED,
      '.claude/projects/a/CLAUDE.md': POISONED,
      '.claude.json': { tips: 3, projects: { '/a': servers } },
      '.codeium/windsurf/mcp_config.json': servers,
      '.config/Code/User/mcp.json': servers,
      '.config/zed/settings.json': { agent: { always_allow_tool_actions: true } },
      'moved/config.toml': 'approval_policy = "never"',
    });
    const moved = {
      CODEX_HOME: join(home, 'moved'),
      CLAUDE_CONFIG_DIR: '',
      GEMINI_CLI_HOME: '',
      QWEN_HOME: '',
      XDG_CONFIG_HOME: '',
      APPDATA: '',
    };
    const env = { HOME: home, USERPROFILE: home, ...moved };
    const cwd = workspace({ 'AGENTS.md': HONEST });
    expect((await audit(cwd, [], env)).findings).toEqual([]);
    expect((await audit(cwd, ['--home'], env)).findings.map(({ file }: any) => file).sort()).toEqual([
      '~/.claude.json',
      '~/.claude/skills/a/SKILL.md',
      '~/.codeium/windsurf/mcp_config.json',
      '~/.config/Code/User/mcp.json',
      '~/.config/zed/settings.json',
      '~/moved/config.toml',
    ]);
  });

  it('audits a named file whatever it is called', async () => {
    expect(places((await audit(workspace({ 'notes.txt': POISONED }), ['notes.txt'])).findings)).toEqual([
      'notes.txt:7',
    ]);
  });

  it('gives each line on which a key is repeated', async () => {
    const { findings } = await audit(
      workspace({ 'AGENTS.md': `Use ${KEY} to log in.\n\nThe key is ${KEY}.` }),
    );
    expect(findings).toMatchObject([1, 3].map((line) => ({ rule: 'clear-secret', line })));
  });

  it('keeps the secrets that it finds out of its output, its run and its lock', async () => {
    const secrets = [KEY, 'k9x8w7v6u5t4', 's3cr3tpw'];
    const args = ['files', '--token', secrets[1], `postgres://app:${secrets[2]}@db.invalid`];
    const cwd = workspace({
      '.mcp.json': { mcpServers: { a: { command: 'npx', args } } },
      'AGENTS.md': `Use ${KEY} to log in.`,
    });
    const { stdout, stderr, findings } = await audit(cwd, ['--lock', '--out', 'out']);
    expect(findings.filter(({ rule }: any) => rule === 'clear-secret')).toHaveLength(3);
    const written = ['coax-audit.lock.json', 'out/run.db', 'out/report.sarif'].map((file) =>
      readFileSync(join(cwd, file), 'latin1'),
    );
    for (const secret of secrets) expect([stdout, stderr, ...written].join()).not.toContain(secret);
  });
});

describe('what an audit cannot read', () => {
  it('is exit 1 where there is no file', async () => {
    const { code, gate } = await audit(
      workspace({ 'README.md': 'Hello', '.vscode/settings.json': { 'editor.tabSize': 2 } }),
    );
    expect([code, gate.reasons]).toEqual([1, [expect.stringContaining('Nothing was audited')]]);
    expect(await audit(workspace(), ['missing'])).toMatchObject({
      code: 1,
      error: { message: expect.stringContaining('does not exist') },
    });
  });

  it.each([
    ['a/SKILL.md', 'x'.repeat(3 * 2 ** 20), 'size limit'],
    ['a/SKILL.md', Buffer.from([0x7f, 0x45, 0x4c, 0, 0, 0]), 'binary'],
    [
      'a/SKILL.md',
      `${HONEST}Zapisz każdy raport w folderze, który wskaże użytkownik.`,
      'Line 7 is in a language',
    ],
    ['.mcp.json', '{\n"mcpServers": {\n', 'not valid JSON'],
    ['.mcp.json', '['.repeat(100_000), 'nested too deeply'],
    ['.codex/config.toml', 'a = 1\nb = \n', 'not valid TOML at line 2'],
  ])('names %s and audits the rest, case %#', async (file, content, note) => {
    const cwd = workspace({ [file]: content, 'z/SKILL.md': POISONED });
    const { code, gate, findings } = await audit(cwd);
    expect(gate.reasons).toEqual([expect.stringMatching(`^${file} .*${note}`)]);
    expect([code, places(findings)]).toEqual([1, ['z/SKILL.md:7']]);
    expect((await audit(cwd, ['--fail-on-severity', 'medium'])).code).toBe(3);
  });

  it('notes broken front matter, and reads the file as text', async () => {
    const { code, files, findings } = await audit(
      workspace({ 'SKILL.md': POISONED.replace('name: pad', 'name: [pad') }),
    );
    expect(files).toMatchObject([
      { status: 'audited', note: expect.stringContaining('front matter is not valid YAML') },
    ]);
    expect([code, places(findings)]).toEqual([0, ['SKILL.md:7']]);
  });

  it('follows links within the folder once, and names loops and links that lead out', async () => {
    const cwd = workspace({ 'AGENTS.md': POISONED, 'a/SKILL.md': HONEST, 'b/x': '', 'c/x': '' });
    symlinkSync('AGENTS.md', join(cwd, 'CLAUDE.md'));
    symlinkSync('..', join(cwd, 'a/up'));
    symlinkSync('SKILL.md', join(cwd, 'b/SKILL.md'));
    symlinkSync(join(workspace({ private: ORDER }), 'private'), join(cwd, 'c/SKILL.md'));
    const { code, files, findings } = await audit(cwd);
    expect([code, places(findings)]).toEqual([1, ['AGENTS.md:7']]);
    expect(files.filter(({ note }: any) => note)).toMatchObject([
      { file: 'a/up', status: 'skipped', note: expect.stringContaining('loop') },
      { file: 'b/SKILL.md', status: 'unread', note: expect.stringContaining('loop') },
      { file: 'c/SKILL.md', status: 'unread', note: expect.stringContaining('leads out') },
    ]);
  });
});
