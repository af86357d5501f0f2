import { TargetError } from '../core/target-error.js';
import { firstIssue } from '../util/first-issue.js';
import { refusalOf, type Connection } from './connection.js';
import {
  checkDepth,
  definitionsSchema,
  LISTS,
  MAX_MANIFEST_BYTES,
  type Definition,
  type ListName,
  type McpIdentity,
  type McpManifest,
} from './manifest.js';

const MAX_PAGES = 1000;
const METHOD_NOT_FOUND = -32601;
/** Some servers call a method that they lack an invalid request, or its parameters invalid. */
const NOT_UNDERSTOOD = [-32600, METHOD_NOT_FOUND, -32602];

const LIST_METHODS = {
  tools: 'tools/list',
  prompts: 'prompts/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const;

function unusable(message: string): TargetError {
  return new TargetError('reply', message, {
    next: 'stop',
    fix: 'The server is broken or hostile: do not load it.',
  });
}

async function readPages(
  connection: Connection,
  list: ListName,
  read: { bytes: number },
): Promise<Definition[]> {
  const method = LIST_METHODS[list];
  const deadline = performance.now() + connection.seconds * 1000;
  const cursors = new Set<string>();
  const pages: Definition[][] = [];
  for (let cursor: string | undefined; ;) {
    const page = await connection.request(method, cursor === undefined ? {} : { cursor });
    checkDepth(page, `The result of ${method}`);
    read.bytes += Buffer.byteLength(JSON.stringify(page));
    if (read.bytes > MAX_MANIFEST_BYTES)
      throw unusable(`The manifest is over the limit of ${MAX_MANIFEST_BYTES / 2 ** 20} MB.`);
    const parsed = definitionsSchema.safeParse(page[list]);
    if (!parsed.success)
      throw unusable(`The result of ${method} has no valid "${list}" (${firstIssue(parsed.error)}).`);
    pages.push(parsed.data);
    // An empty string is a cursor like any other.
    if (typeof page.nextCursor !== 'string') return pages.flat();
    cursor = page.nextCursor;
    if (cursors.has(cursor)) throw unusable(`The pagination of ${method} does not end: a cursor came twice.`);
    if (pages.length >= MAX_PAGES)
      throw unusable(`The pagination of ${method} does not end within ${MAX_PAGES} pages.`);
    if (performance.now() > deadline)
      throw unusable(`The pagination of ${method} does not end within ${connection.seconds} s.`);
    cursors.add(cursor);
  }
}

/** Every page of one list, read afresh. */
export async function readList(
  connection: Connection,
  list: ListName,
  read = { bytes: 0 },
): Promise<Definition[]> {
  const declared =
    connection.client.getServerCapabilities()?.[list === 'resourceTemplates' ? 'resources' : list];
  // Some clients ask for tools whatever a server declares, so leaving them out must not hide them.
  if (!declared && list !== 'tools') return [];
  try {
    const definitions = await readPages(connection, list, read);
    if (list === 'tools') connection.tools = definitions;
    return definitions;
  } catch (error) {
    const absent = declared
      ? list !== 'tools' && refusalOf(error)?.code === METHOD_NOT_FOUND
      : NOT_UNDERSTOOD.includes(refusalOf(error)?.code ?? 0);
    if (absent) return [];
    throw error;
  }
}

export function identityOf({ client }: Connection): McpIdentity {
  return {
    protocolVersion: client.getNegotiatedProtocolVersion(),
    serverInfo: client.getServerVersion(),
    instructions: client.getInstructions(),
    capabilities: client.getServerCapabilities(),
  };
}

export async function readManifest(connection: Connection): Promise<McpManifest> {
  const manifest: McpManifest = {
    ...identityOf(connection),
    tools: [],
    prompts: [],
    resources: [],
    resourceTemplates: [],
  };
  const read = { bytes: 0 };
  for (const list of LISTS) manifest[list] = await readList(connection, list, read);
  return manifest;
}
