import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { parseTOML, type AST } from 'toml-eslint-parser';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { groupBy } from '../../../util/lists.js';

type Path = (string | number)[];

/** One value of a settings file, in whichever format. Repeated keys are all kept, since readers differ on which wins. */
export interface Setting {
  path: Path;
  /** The path in lower case, joined with dots, and without its list indexes. */
  key: string;
  value: string;
  /** Where the value starts in the file. */
  offset: number;
}

export interface Parsed {
  settings: Setting[];
  /** The first fault. The settings are those that could be read in spite of it. */
  fault?: { offset: number; what: string } | undefined;
}

function settingOf(path: Path, value: unknown, offset: number): Setting {
  const key = path
    .filter((part) => typeof part === 'string')
    .join('.')
    .toLowerCase();
  return { path, key, value: String(value), offset };
}

export function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const leaves = (node: Node | undefined, path: Path): Setting[] => {
    if (node?.type === 'array')
      return (node.children ?? []).flatMap((item, index) => leaves(item, [...path, index]));
    if (node?.type === 'object')
      return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
        leaves(value, [...path, String(key?.value)]),
      );
    return node ? [settingOf(path, node.value, node.offset)] : [];
  };
  const settings = leaves(parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true }), []);
  const [error] = errors;
  return {
    settings,
    fault: error && { offset: error.offset, what: `valid JSON (${printParseErrorCode(error.error)})` },
  };
}

export function parseToml(text: string): Parsed {
  const leaves = (node: AST.TOMLKeyValue | AST.TOMLTable | AST.TOMLContentNode, path: Path): Setting[] => {
    switch (node.type) {
      case 'TOMLValue':
        return [settingOf(path, node.value, node.range[0])];
      case 'TOMLArray':
        return node.elements.flatMap((item, index) => leaves(item, [...path, index]));
      case 'TOMLKeyValue':
        return leaves(node.value, [
          ...path,
          ...node.key.keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value)),
        ]);
      default:
        return node.body.flatMap((pair) => leaves(pair, node.type === 'TOMLTable' ? node.resolvedKey : path));
    }
  };
  try {
    return { settings: parseTOML(text).body[0].body.flatMap((node) => leaves(node, [])) };
  } catch (error) {
    return {
      settings: [],
      fault: {
        offset: Math.min((error as { index?: number }).index ?? 0, text.trimEnd().length),
        what: 'valid TOML',
      },
    };
  }
}

/** Codex's rules are Starlark calls. Each is given the shape of a policy of Gemini's. */
export function parsePrefixRules(text: string): Parsed {
  const code = text.replace(/^\s*#.*/gm, (comment) => ' '.repeat(comment.length));
  const calls = [...code.matchAll(/\bprefix_rule\(((?:"[^"\n]*"|'[^'\n]*'|[^"')]){0,4000})\)/g)];
  return {
    settings: calls.flatMap(({ 1: call = '', index }, at) => {
      const words = /\bpattern\s*=\s*\[([^]*?)\]/.exec(call)?.[1]?.match(/[^\s"',[]+/g) ?? [];
      return [
        settingOf(['rule', at, 'toolName'], 'run_shell_command', index),
        settingOf(['rule', at, 'commandPrefix'], words.join(' '), index),
        settingOf(['rule', at, 'decision'], /\bdecision\s*=\s*["'](\w+)/.exec(call)?.[1] ?? 'allow', index),
      ];
    }),
  };
}

export function parseFrontMatter(markdown: string): Parsed {
  const opening = /^---[ \t]*\n/.exec(markdown)?.[0].length;
  if (opening === undefined) return { settings: [] };
  const end = markdown.search(/\n---[ \t]*(?:\n|$)/);
  if (end < 0) return { settings: [], fault: { offset: 0, what: 'closed with "---"' } };
  const { contents, errors } = parseDocument(markdown.slice(opening, end), {
    uniqueKeys: false,
    prettyErrors: false,
  });
  const leaves = (node: unknown, path: Path): Setting[] => {
    if (isSeq(node)) return node.items.flatMap((item, index) => leaves(item, [...path, index]));
    if (isMap(node)) return node.items.flatMap(({ key, value }) => leaves(value, [...path, String(key)]));
    return isScalar(node) ? [settingOf(path, node.value, opening + (node.range?.[0] ?? 0))] : [];
  };
  const [error] = errors;
  return {
    settings: leaves(contents, []),
    fault: error && { offset: opening + error.pos[0], what: 'valid YAML' },
  };
}

/** Settings by the object that holds them. `depthOf` says how much of a path names that object. */
export function groupsOf(settings: readonly Setting[], depthOf: (path: Path) => number): Setting[][] {
  const groups = groupBy(settings, ({ path }) => {
    const depth = depthOf(path);
    return depth < 0 ? [] : JSON.stringify(path.slice(0, depth));
  });
  return [...groups.values()];
}
