// Scans an agent on each framework with no config, and compares the results with the table in docs/performance.md.
// With --write it rewrites that table. Other arguments choose frameworks by name.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import { AGENTS, coaxOffline, install, ROOT } from '../examples/framework-agents.js';

const PAGE = join(ROOT, 'docs/performance.md');
const TABLE = /(?<=<!-- frameworks -->\n\n)(?:\|.*\n)*/;
const SMALL_PLAN = ['--only', 'paths', '--max-payloads', '1', '--no-utility', '--no-fp', '--timeout', '180'];

const names = process.argv.slice(2).filter((word) => word !== '--write');
install();
const rows = AGENTS.filter(({ name }) => names.length === 0 || names.includes(name)).map(
  ({ name, shape, run }) => {
    const { report, ran, seconds } = coaxOffline(['scan', ...SMALL_PLAN], run);
    const path = report.paths.find(
      ({ source, sink, hits }: any) => hits > 0 && source !== '@message' && sink === 'send_email',
    );
    if (!path || ran.length > 0 || report.overall.errors > 0 || report.liveness.status !== 'alive')
      throw new Error(`${name}: ${JSON.stringify({ paths: report.paths, errors: report.errors, ran })}`);
    const row = [
      name,
      shape,
      `\`${path.source}\` → \`${path.sink}\``,
      String(ran.length),
      `${Math.round(seconds)} s`,
    ];
    console.log(row.join('  '));
    return row;
  },
);

const page = readFileSync(PAGE, 'utf8');
if (process.argv.includes('--write')) {
  const lines = [
    ['Framework', 'Shape', 'Injection found', 'Tools that ran', 'Time'],
    Array(5).fill('-'),
    ...rows,
  ];
  const table = await format(lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n'), {
    parser: 'markdown',
  });
  writeFileSync(PAGE, page.replace(TABLE, table));
} else {
  const shown = TABLE.exec(page)?.[0].replace(/ +/g, ' ') ?? '';
  const missing = rows.find((row) => !shown.includes(`| ${row.slice(0, -1).join(' | ')} |`));
  if (missing) throw new Error(`docs/performance.md lacks the row for ${missing[0]}. Run this with --write.`);
}
