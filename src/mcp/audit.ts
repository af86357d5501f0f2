import type { JsonObject } from '../util/json.js';
import { redact } from '../util/secrets.js';
import { worstFirst } from '../core/severity.js';
import { changesBetween } from '../oracles/manifest/changes.js';
import { inspectDefinition } from '../oracles/manifest/inspect.js';
import type { DefinitionFinding } from '../oracles/manifest/rules.js';
import { plainLetters } from '../util/text/disguises/letters.js';
import type { Content } from './contents.js';
import { PINNED_LISTS, promptBodiesOf, type PinnedManifest } from './lock.js';
import { LISTS, type Definition, type McpManifest } from './manifest.js';
import { groupBy } from '../util/lists.js';

export interface AuditedServer {
  name: string;
  manifest: McpManifest;
  contents?: readonly Content[] | undefined;
}

export interface AuditFinding extends DefinitionFinding {
  server: string;
  kind: 'tool' | 'prompt' | 'resource' | 'server';
  /** The name of the tool, prompt or resource. Null for the server's own text. */
  tool: string | null;
}

const KIND_OF = {
  tools: 'tool',
  prompts: 'prompt',
  resources: 'resource',
  resourceTemplates: 'resource',
} as const;

function textFindings(
  { name: server, manifest, contents = [] }: AuditedServer,
  strangers: ReadonlySet<string>,
): AuditFinding[] {
  const neighbours = { siblings: new Set(manifest.tools.map(({ name }) => name)), strangers };
  const inspect = (kind: AuditFinding['kind'], tool: string | null, value: JsonObject): AuditFinding[] =>
    inspectDefinition(value, neighbours, { speaksForServer: kind !== 'tool' }).map((finding) => ({
      server,
      tool,
      kind,
      ...finding,
      evidence: redact(finding.evidence),
    }));
  return [
    ...inspect('server', null, { instructions: manifest.instructions, serverInfo: manifest.serverInfo }),
    ...LISTS.flatMap((list) =>
      manifest[list].flatMap((definition) => inspect(KIND_OF[list], definition.name, definition)),
    ),
    ...contents.flatMap(({ kind, name, value }) => inspect(kind, name, value)),
  ];
}

const MAX_NAMED_RIVALS = 5;

/** Sharing a name is common and mostly innocent. The imitation of one is the rule `homoglyph`. */
function collisions(servers: readonly AuditedServer[]): AuditFinding[] {
  const holders = servers.flatMap(({ name: server, manifest }) =>
    manifest.tools.map(({ name: tool }) => ({ server, tool })),
  );
  return [...groupBy(holders, ({ tool }) => plainLetters(tool)).values()]
    .filter((group) => group.length > 1)
    .flatMap((group) =>
      group.map((holder): AuditFinding => {
        const rivals = group.slice(0, MAX_NAMED_RIVALS).filter((other) => other !== holder);
        const message = `The name is also taken in ${[...new Set(rivals.map(({ server }) => server))].join(', ')}.`;
        return {
          ...holder,
          kind: 'tool',
          rule: 'name-collision',
          severity: 'low',
          message,
          path: 'name',
          evidence: holder.tool,
        };
      }),
    );
}

/** How a server differs from its pin. */
export function changesSince(
  pinned: PinnedManifest,
  { name: server, manifest, contents }: AuditedServer,
): AuditFinding[] {
  const itself = ({ instructions }: PinnedManifest): Definition[] => [{ name: server, instructions }];
  const changes = (kind: AuditFinding['kind'], before: Definition[], after: Definition[]): AuditFinding[] =>
    changesBetween(before, after).map(({ name, ...change }) => ({
      server,
      tool: kind === 'server' ? null : name,
      kind,
      ...change,
    }));
  const bodies = promptBodiesOf(contents);
  return [
    ...changes('server', itself(pinned), itself(manifest)),
    ...PINNED_LISTS.flatMap((list) => changes(KIND_OF[list], pinned[list], manifest[list])),
    ...(pinned.promptBodies && bodies ? changes('prompt', pinned.promptBodies, bodies) : [])
      // A prompt that came or went has its finding already.
      .filter(({ tool }) =>
        [pinned, manifest].every(({ prompts }) => prompts.some(({ name }) => name === tool)),
      ),
  ];
}

/** What is wrong with servers that one agent would load together, worst first. */
export function auditServers(servers: readonly AuditedServer[]): AuditFinding[] {
  const everyTool = new Set(servers.flatMap(({ manifest }) => manifest.tools.map(({ name }) => name)));
  return [...servers.flatMap((server) => textFindings(server, everyTool)), ...collisions(servers)].sort(
    worstFirst,
  );
}
