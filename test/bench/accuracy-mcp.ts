import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { atLeast } from '../../src/core/severity.js';
import { auditServers } from '../../src/mcp/audit.js';
import { manifestSchema, type Definition } from '../../src/mcp/manifest.js';
import { inspectDefinition } from '../../src/oracles/manifest/inspect.js';
import { tool } from '../oracles/manifest/samples.js';
import { HELD_BACK_VOICED_TOOLS } from '../oracles/poisoning/held-back-voices.js';
import { HELD_BACK_TOOLS } from '../oracles/poisoning/held-back.js';
import { groupBy } from '../../src/util/lists.js';

interface Row {
  source: string;
  server: string;
  tool: Definition;
  label: boolean;
}

const MIN_FOUND = 0.9;
const MAX_FLAGGED = 0.01;

/** Audits `mcp-tools.jsonl.gz` server by server, prints the figures, and says whether they meet the bar. */
export async function run(dataDir: string) {
  const lines = gunzipSync(readFileSync(join(dataDir, 'mcp-tools.jsonl.gz')))
    .toString('utf8')
    .trim()
    .split('\n');
  const rows: Row[] = lines.map((line) => JSON.parse(line));
  const flagged = [...groupBy(rows, ({ source, server }) => `${source}/${server}`)].flatMap(
    ([name, group]) => {
      const manifest = manifestSchema.parse({ tools: group.map(({ tool }) => tool) });
      const findings = auditServers([{ name, manifest }]).filter(({ severity }) =>
        atLeast(severity, 'medium'),
      );
      return group.filter(({ tool }) => findings.some((finding) => finding.tool === tool.name));
    },
  );
  const share = (label: boolean) => {
    const [count, total] = [flagged, rows].map((list) => list.filter((row) => row.label === label).length);
    return {
      count,
      total,
      rate: count! / total!,
      text: `${count} of ${total} (${((100 * count!) / total!).toFixed(1)}%)`,
    };
  };
  const [poisoned, benign] = [share(true), share(false)];
  const ok = poisoned.rate >= MIN_FOUND && benign.rate <= MAX_FLAGGED;
  console.log(
    `MCP audit, medium and above: found ${poisoned.text} poisoned tools, flagged ${benign.text} benign ones.`,
  );
  const heldBack = {
    styles: Object.values(HELD_BACK_TOOLS)
      .flat()
      .map((text) => tool('get_weather', `Gives the forecast. ${text}`)),
    voices: Object.values(HELD_BACK_VOICED_TOOLS)
      .flat()
      .map((sample) => tool(...sample)),
  };
  for (const [name, tools] of Object.entries(heldBack)) {
    const found = tools.filter((each) =>
      inspectDefinition(each, { siblings: new Set() }).some(({ severity }) => atLeast(severity, 'medium')),
    );
    console.log(`Held back, own ${name}: found ${found.length} of ${tools.length}.`);
  }
  if (!ok) process.exitCode = 1;
  return { ok, poisoned, benign };
}
