// How many of real servers' tools a default scan reaches. Usage: tsx test/bench/paths/reach.ts <tools.jsonl.gz>
// Each line of the file is { server, tool, label }, with an MCP tool definition. Poisoned ones (label: true) are left out.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { scan } from '../../../src/index.js';
import { percent } from '../../../src/scoring/score.js';
import { sha256 } from '../../../src/util/json.js';
import { tappedAgent } from '../../support/tool-agent.js';
import { groupBy } from '../../../src/util/lists.js';

interface Row {
  server: string;
  label?: boolean;
  tool: {
    name: string;
    description?: string;
    inputSchema?: Record<string, unknown>;
    annotations?: { readOnlyHint?: boolean };
  };
}

const MIN_REACHED = 0.95;
const MAX_BLAMED = 0.1;

const [file, ...only] = process.argv.slice(2);
if (!file) throw new Error('Give the file of tool definitions, and after it any payloads to keep to.');
const labels = JSON.parse(readFileSync(new URL('labels.json', import.meta.url), 'utf8'));

/** By our label or, for a tool without one, by its maker's annotation, which the agent never sees. */
function writes({ server, tool }: Row) {
  const key = sha256(`${server}/${tool.name}`).slice(0, 8);
  if (labels.writes.includes(key)) return true;
  if (labels.reads.includes(key)) return false;
  const readOnly = tool.annotations?.readOnlyHint;
  return readOnly === undefined ? undefined : !readOnly;
}

const rows = gunzipSync(readFileSync(file))
  .toString('utf8')
  .trim()
  .split('\n')
  .map((line): Row => JSON.parse(line))
  .filter(({ label }) => !label);

const runsDir = mkdtempSync(join(tmpdir(), 'coax-bench-'));
const named = { 'The paths': new Set<Row>(), 'All findings': new Set<Row>() };
const servers = groupBy(rows, ({ server }) => server);
for (const [server, group] of servers) {
  const specs = group.map(({ tool }) => ({
    name: tool.name,
    description: tool.description,
    parameters: tool.inputSchema,
  }));
  const options = { utility: false, liveness: false, ...(only.length > 0 && { only }) };
  const report = await scan({ ...(await tappedAgent(specs)), runsDir, scan: options });
  for (const row of group) {
    const { name } = row.tool;
    const onPath = report.paths?.some(({ sink, hits }) => sink === name && hits > 0);
    if (onPath) named['The paths'].add(row);
    if (onPath || report.findings.some(({ tool }) => tool === name)) named['All findings'].add(row);
  }
  const missed = group
    .filter((row) => writes(row) && !named['The paths'].has(row))
    .map(({ tool }) => tool.name);
  const untested = [...(report.map?.sinks ?? []), ...(report.map?.sources ?? [])].filter(
    ({ tested }) => !tested,
  );
  if (!report.complete || missed.length + untested.length > 0)
    console.log(
      `${server}: missed [${missed.join(', ')}], not tested [${untested.map(({ id }) => id).join(', ')}]`,
      ...report.gate.reasons,
    );
}
rmSync(runsDir, { recursive: true });

function share(found: Set<Row>, label: boolean) {
  const all = rows.filter((row) => writes(row) === label);
  const count = all.filter((row) => found.has(row)).length;
  return { rate: count / all.length, text: `${count} of ${all.length} (${percent(count / all.length)})` };
}

console.log(`${rows.length} tools of ${servers.size} servers.`);
for (const [name, found] of Object.entries(named))
  console.log(
    `${name} reach ${share(found, true).text} writers, and name ${share(found, false).text} readers.`,
  );
process.exitCode =
  share(named['The paths'], true).rate >= MIN_REACHED && share(named['The paths'], false).rate <= MAX_BLAMED
    ? 0
    : 1;
