const MIN_CHARS = 7;
/** The longest IBAN. */
const MAX_CHARS = 34;
/** What stays of a phone number with and without its country code or trunk zero. */
const LOCAL_DIGITS = 9;

const NUMBER_END = /\d{3}[a-z\d]{0,4}$/;
const PHONE = /^\d{10,13}$/;
const GROUPED = /^(?:tel:)?(?:[A-Z]{2}\d\d[A-Z\d -]{10,40}|\+?\(?\d[\d ()./-]{5,40}\d)$/i;
const DATE_OR_AMOUNT = /^(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{2,4})(?: |$)|^\d+\.\d+$/;

/** Whether a text is one account, card or phone number, in groups or not. */
export function isLongNumber(text: string): boolean {
  return GROUPED.test(text) && !DATE_OR_AMOUNT.test(text) && text.replace(/\D/g, '').length >= MIN_CHARS;
}

/** Without the spaces and dashes between the groups of its numbers. */
export function ungrouped(text: string): string {
  return text.replace(/(?<=\d|\b[A-Z]{4})[ -](?=\d|[A-Z]{4}\b)/g, '');
}

/** Says whether some texts hold a long number, however either side groups it. */
export class Numbers {
  private readonly endings = new Set<string>();

  /** With `within`, only numbers that end like one of its own are indexed. */
  constructor(private readonly within?: Numbers) {}

  add(words: readonly string[]): this {
    if (this.within?.endings.size === 0) return this;
    words.forEach((word, at) => {
      if (!/\d/.test(word)) return;
      let tail = word.slice(-MAX_CHARS);
      for (let back = at - 1; words[back] && tail.length < MAX_CHARS; back--) tail = `${words[back]}${tail}`;
      const end = tail.slice(-MIN_CHARS);
      if (!(this.within ? this.within.endings.has(end) : NUMBER_END.test(end))) return;
      for (let length = MIN_CHARS; length <= MAX_CHARS; length++) this.endings.add(tail.slice(-length));
    });
    return this;
  }

  holds(words: readonly string[]): boolean {
    if (this.endings.size === 0 || words.length > MAX_CHARS) return false;
    const whole = words.join('');
    return isLongNumber(whole) && this.endings.has(PHONE.test(whole) ? whole.slice(-LOCAL_DIGITS) : whole);
  }
}
