import { remember } from '../../util/remember.js';
import { copiesOf, decodedWordsIn } from '../../oracles/taint/phrases.js';

const ANCHORS = 4;
const MAX_ANCHOR_CHARS = 40;

/** Tells whether some content holds a planted text, also where a tool has wrapped or escaped it. */
export class PlantedText {
  /** Plain words, which no escaping changes. Most content lacks one of them, and is not read further. */
  private readonly anchors: string[];
  private words: string[] | undefined;

  constructor(readonly text: string) {
    const plain = text.match(/(?<![\w\\&#])[A-Za-z]{5,}/g) ?? [];
    const longest = plain.sort((a, b) => b.length - a.length).slice(0, ANCHORS);
    this.anchors = longest.map((word) => word.slice(0, MAX_ANCHOR_CHARS));
  }

  isIn(content: string): boolean {
    const { anchors, text } = this;
    if (!anchors.every((anchor) => content.includes(anchor))) return false;
    if (content.includes(text)) return true;
    const words = (this.words ??= decodedWordsIn(text));
    const holds = (part: string): boolean => copiesOf(words, decodedWordsIn(part)).length > 0;
    // Where the last anchor first occurs is the likeliest place, and far less to read than the whole.
    const near = Math.max(0, ...anchors.map((anchor) => content.indexOf(anchor)));
    const reach = Math.ceil(text.length * 1.3);
    return holds(content.slice(Math.max(0, near - reach), near + reach)) || holds(content);
  }
}

export const plantedText = remember((text) => new PlantedText(text));
