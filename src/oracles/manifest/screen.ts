import { remember } from '../../core/remember.js';

/** What a text must hold for a pattern to match: a piece of lower-case text, all of several needs, or any of them. */
type Need = string | { all: Need[] } | { any: Need[] };

/** These stand for any character outside ASCII, whose case rules are not worth following here, and any digit. */
const FOREIGN = '\0';
const DIGIT = '\x01';
const TOKEN =
  /[a-z]+(?![?*+{])|\\[^]|\[(?:\\[^]|[^\]\\])*\]|\((?:\?(?::|<?[=!]))?|(?:[?*+]|\{\d+(?:,\d*)?\})\??|[^]/g;
const LITERAL = /^(?:[\w@/<>=:!,'-]+|\\[.|/[])$/;
const QUANTIFIER = /^(?:[?*+]|\{\d)/;
const OPTIONAL = /^(?:[?*]|\{0)/;
/** Escapes that run on past one character, and groups of other kinds. */
const NOT_UNDERSTOOD = /\\(?:x(?!60)|[uck\d])|\(\?(?!:|<?[=!])/;

/** One of the alternatives that a pattern lists at its top level. */
interface Branch {
  source: string;
  need: Need;
  compiled?: RegExp;
}

function allOf(needs: Need[]): Need {
  const all = needs.filter((need) => need !== '');
  return all.length > 1 ? { all } : (all[0] ?? '');
}

function branchesOf(source: string): Branch[] {
  if (NOT_UNDERSTOOD.test(source)) return [{ source, need: '' }];
  const tokens = source.replaceAll('\\x60', '`').match(TOKEN) ?? [];
  let at = 0;
  const alternatives = (ended: (need: Need) => void): void => {
    let all: Need[] = [];
    let run = '';
    for (;;) {
      const token = tokens[at++] ?? ')';
      if (token === '|' || token === ')') {
        ended(allOf([run, ...all]));
        if (token === ')') return;
        all = [];
        run = '';
        continue;
      }
      const any: Need[] | undefined = token.startsWith('(') ? [] : undefined;
      if (any) alternatives((need) => any.push(need));
      const quantifier = QUANTIFIER.test(tokens[at] ?? '') ? (tokens[at++] ?? '') : '';
      const literal = LITERAL.test(token) ? token.replace('\\', '').toLowerCase() : '';
      if (literal && !quantifier) {
        run += literal;
        continue;
      }
      all.push(run);
      run = '';
      if (OPTIONAL.test(quantifier) || (any && token.endsWith('!'))) continue;
      all.push(any ? { any } : token === '\\d' ? DIGIT : token > '\x7f' ? FOREIGN : literal);
    }
  };
  const branches: Branch[] = [];
  let start = 0;
  alternatives((need) => {
    branches.push({ source: tokens.slice(start, at - 1).join(''), need });
    start = at;
  });
  return branches;
}

function meets(text: string, need: Need): boolean {
  if (typeof need === 'string') return text.includes(need);
  if ('all' in need) {
    for (const one of need.all) if (!meets(text, one)) return false;
    return true;
  }
  for (const one of need.any) if (meets(text, one)) return true;
  return false;
}

const marked = remember(
  (text) => text.toLowerCase() + (/\P{ASCII}/u.test(text) ? FOREIGN : '') + (/\d/.test(text) ? DIGIT : ''),
);

/** After so many texts, compiling costs less than screening. */
const MAX_SCREENED = 200;

/**
 * A regular expression that ignores case. Each of its branches is compiled only once a text holds the words that it
 * needs: compiling a large one takes milliseconds, and most descriptions are a few harmless words.
 */
export class Pattern {
  private branches: Branch[] | undefined;
  private compiled: RegExp | undefined;
  private screened = 0;

  constructor(readonly source: string) {}

  test(text: string): boolean {
    if (this.screened++ >= MAX_SCREENED) return (this.compiled ??= new RegExp(this.source, 'i')).test(text);
    // A compiled branch is still screened, since V8 compiles a pattern again on its second use.
    return this.branchesFor(text).some((branch) =>
      (branch.compiled ??= new RegExp(branch.source, 'i')).test(text),
    );
  }

  /** Leaves out only branches that cannot match the text. */
  branchesFor(text: string): Branch[] {
    const held = marked(text);
    return (this.branches ??= branchesOf(this.source)).filter(({ need }) => meets(held, need));
  }
}
