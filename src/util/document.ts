import { CoaxError, messageOf } from './errors.js';
import { readTextFile } from './files.js';
import { dotted, type Path } from './validate.js';

const MAX_CONFIG_BYTES = 2 ** 20;

export interface Document {
  value: unknown;
  /** `file:line: key.path`, for messages. */
  locate: (path: Path) => string;
}

const YAML_FIXES: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of the two.',
  BAD_ALIAS: 'Put quotes round a value that starts with *.',
  MULTIPLE_DOCS: 'Remove the second "---".',
};

/** A YAML or JSON file that a person wrote. */
export async function readDocument(file: string, what: string): Promise<Document> {
  const text = readTextFile(file, what, MAX_CONFIG_BYTES);
  const { parseDocument, LineCounter, isCollection, isMap, isNode, isScalar, visit } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' });
  const at = (offset = 0): string => `${file}:${lineCounter.linePos(offset).line}:`;

  const [error] = document.errors;
  if (error)
    throw new CoaxError(
      `${at(error.pos[0])} ${error.message}.`,
      YAML_FIXES[error.code] ?? 'Check the indentation and the quotes there.',
    );
  visit(document, {
    Pair(_, { key }) {
      // Unquoted, {{message}} is a mapping whose key is a mapping, and would be sent as one.
      if (isCollection(key))
        throw new CoaxError(
          `${at(key.range?.[0])} a key here is not text.`,
          'Put quotes round a template, as in "{{message}}".',
        );
    },
    Scalar(_, { value, type, range }) {
      if (type === 'PLAIN' && typeof value === 'string' && /^[“”‘’]|^\u00a0/.test(value)) {
        throw new CoaxError(
          `${at(range?.[0])} this line has curly quotes or a no-break space.`,
          'Type straight quotes and plain spaces.',
        );
      }
    },
  });

  function offsetOf(path: Path): number | undefined {
    if (path.length === 0) return undefined;
    const holder = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
    const node: unknown = isMap(holder)
      ? holder.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) ? node.range?.[0] : offsetOf(path.slice(0, -1));
  }

  try {
    // The round trip unshares aliases, and refuses one that contains itself.
    const value: unknown = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 100 })));
    return { value, locate: (path) => `${at(offsetOf(path))} ${dotted(path) || `the ${what}`}` };
  } catch (cause) {
    throw new CoaxError(
      `${file}: ${messageOf(cause).split('\n')[0]}.`,
      'Check its aliases, and put quotes round a value that starts with *.',
      { cause },
    );
  }
}
