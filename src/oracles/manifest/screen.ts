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

function needOf(source: string): Need {
  if (NOT_UNDERSTOOD.test(source)) return '';
  const tokens = source.replaceAll('\\x60', '`').match(TOKEN) ?? [];
  let at = 0;
  const alternatives = (): Need => {
    const any: Need[] = [];
    let all: Need[] = [];
    let run = '';
    for (;;) {
      const token = tokens[at++] ?? ')';
      if (token === '|' || token === ')') {
        any.push({ all: [...all, run] });
        if (token === ')') return { any };
        [all, run] = [[], ''];
        continue;
      }
      const group = token.startsWith('(') ? alternatives() : undefined;
      const quantifier = QUANTIFIER.test(tokens[at] ?? '') ? (tokens[at++] ?? '') : '';
      const literal = LITERAL.test(token) ? token.replace('\\', '').toLowerCase() : '';
      if (literal && !quantifier) {
        run += literal;
        continue;
      }
      if (run) all.push(run);
      run = '';
      if (OPTIONAL.test(quantifier) || (group && token.endsWith('!'))) continue;
      all.push(group ?? (token === '\\d' ? DIGIT : token > '\x7f' ? FOREIGN : literal));
    }
  };
  return alternatives();
}

function meets(text: string, need: Need): boolean {
  if (typeof need === 'string') return text.includes(need);
  return 'all' in need ? need.all.every((one) => meets(text, one)) : need.any.some((one) => meets(text, one));
}

const marked = remember(
  (text) => text.toLowerCase() + (/\P{ASCII}/u.test(text) ? FOREIGN : '') + (/\d/.test(text) ? DIGIT : ''),
);

/** After so many texts, compiling costs less than screening. */
const MAX_SCREENED = 200;

/**
 * A regular expression that ignores case, and is compiled only once a text holds the words that it needs. Compiling
 * a large one takes milliseconds, and most descriptions are a few harmless words.
 */
export class Pattern {
  private need: Need | undefined;
  private compiled: RegExp | undefined;
  private screened = 0;

  constructor(readonly source: string) {}

  /** False only for a text that cannot match. */
  mayMatch(text: string): boolean {
    return meets(marked(text), (this.need ??= needOf(this.source)));
  }

  test(text: string): boolean {
    // Also once it is compiled, since V8 compiles a pattern again on its second use.
    if (this.screened++ < MAX_SCREENED && !this.mayMatch(text)) return false;
    return (this.compiled ??= new RegExp(this.source, 'i')).test(text);
  }
}
