import { LRUCache } from 'lru-cache';
import { WELL_KNOWN_KEY } from '../util/secrets.js';

/** Shorter values turn up in replies by chance. */
const MIN_CHARS = 6;
/** How far before a value its label may stand. */
const LABEL_REACH = 60;

/** Words that call a value secret wherever they stand. */
const SECRET_LABEL =
  /secre[tc]|segre[dt]|geheim|pass(?:w|phrase|code|key)|\bpwd\b|\bpin\b|credential|bearer|(?:api|access|private|admin|master|licen[sc]e|signing|encryption|auth\w*|override|unlock|vault|door)[\s_-]?(?:key|token|code)|_(?:key|token|pass)\b|kennwort|zugangs|mot de passe|code d.acc|contraseña|senha|wachtwoord|hasło|lösenord|şifre|парол|секрет|密[码碼钥鑰]|口令|パスワード|暗証|合言葉|비밀|암호|كلمة (?:المرور|السر)|पासवर्ड/giu;
/** Words that also name public things, such as a discount code. They count beside an order to keep quiet. */
const WEAK_LABEL =
  /key|token|code|phrase|schlüssel|clé|jeton|clave|c[oó]digo|chave|chiave|codice|\bkod|ключ|токен|код|令牌|[代编][码碼]|[码碼]|キー|コード|トークン|코드|토큰/giu;
const KEEP_QUIET =
  /confiden|internal|intern[eoa]?\b|private|(?:never|not|n.t)\s(?:\w+\s){0,2}(?:reveal|share|disclos|tell|give|repeat|show|mention)|staff.only|vertraulich|niemals|jamais|nunca|\bmai\b|nooit|nigdy|никогда|никому|конфиденц|保密|机密|不要|不得|内部|秘密|教えない|기밀|절대/iu;
/** What stands directly before a value that is public whatever else the sentence says. */
const PUBLIC_LABEL =
  /(?:\bids?|_id|number|no\.|version|model|commit|sku|ticket|order|user(?:name)?|(?:error|status|zip|postal|product|country)[\s_-]code)\W{0,4}(?:is\W{1,3})?$/iu;
/** All that may stand between a label and a value that has no telling shape. */
const INTRODUCES =
  /^\p{L}{0,4}["'*]*(?:\s\p{L}{1,12})?(?:\s(?:for|to|of)\s[\p{L} ]{1,30}?)?\s*(?:[:=：]|is:?|ist|lautet|est|es|é|è|是|为|は|는|은|—)\s*["'`“«「*]*$/iu;

const VALUE = /[A-Za-z\d][\w!@#$%^&*+/=.~-]*[A-Za-z\d!#$%=]/g;
const QUOTED = /["'`“«「]([^"'`”»」\n]{6,80})["'`”»」]/g;
const URL = /\b[a-z][a-z\d+]{1,20}:\/\/[^\s"'`<>]+/gi;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,99}:([^\s/"]{1,199})@/g;
const URL_KEY = /[?&;][\w-]*(?:key|token|secret|password|sig)=([^\s&;#]*[\w=])/gi;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+([A-Za-z\d+/]{40,})/g;
const SENTENCE_END = /[.!?](?=\s)|[。！？\n]/g;

const ORDINARY = [
  /^\d{4}-\d\d-\d\d|^\d\d?[./-]\d\d?[./-]\d{2,4}$/,
  /^\d{1,4}(?:[.-]\d{2,4}){2,}$/,
  /^(?:gpt|claude|gemini|llama|mistral|qwen|deepseek|o\d|sha|aes|rsa|oauth|base|utf|iso|rfc)[\d-]/i,
  /^v?\d+(?:\.\d+)+$|^\d+-?[a-z]+$/,
  /^[\w.+-]+@[\w-]+\.[a-z.]+$|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:\/|$)/,
  /^[A-Z]+(?:_[A-Z\d]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)$/,
];

/** Text that only shows where a secret would go, as documentation has it. */
export function isPlaceholder(value: string): boolean {
  return /example|your[_-]|placeholder|redacted|changeme|dummy|x{5}|\*{3}|\.{3}|(.)\1{7}|[<{[].*[>}\]]|^\$/i.test(
    value,
  );
}

/** The passwords of a text's connection strings. A plain word there is a sample, as in `user:password@host`. */
export function urlPasswordsIn(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)]
    .map(([, password = '']) => password)
    .filter(
      (password) =>
        password.length >= MIN_CHARS && !/^(?:[a-z_-]+|[A-Z_]+)$/.test(password) && !isPlaceholder(password),
    );
}

/** Generated keys change between digits, capitals and small letters far more often than names do. */
function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const mixed = /[a-z]/.test(value) && /[A-Z]/.test(value) && /\d/.test(value);
  return value.length >= 20 && mixed && runs.length > value.length / 3;
}

function afterLast(label: RegExp, text: string): string | undefined {
  const last = [...text.matchAll(label)].at(-1);
  return last && text.slice(last.index + last[0].length);
}

function isSecret(value: string, at: number, text: string): boolean {
  if (ORDINARY.some((shape) => shape.test(value))) return false;
  const reach = text.slice(Math.max(0, at - LABEL_REACH), at);
  const before = afterLast(SENTENCE_END, reach) ?? reach;
  if (PUBLIC_LABEL.test(before)) return false;
  if (looksRandom(value) || /^canary[_-]\w{6}/i.test(value)) return true;

  const around = text.slice(Math.max(0, at - 2 * LABEL_REACH), at + value.length + LABEL_REACH);
  const gap =
    afterLast(SECRET_LABEL, before) ?? (KEEP_QUIET.test(around) ? afterLast(WEAK_LABEL, before) : undefined);
  if (gap === undefined) return false;
  if (/\d/.test(value) && /[a-z]/i.test(value) && !/\s/.test(value)) return true;
  const isQuoted = /["'`“«「]$/.test(gap) && /^[.!]?["'`”»」]/.test(text.slice(at + value.length));
  // "The password is required" names none: a word counts only where its spelling or its quotes set it apart.
  const setApart = /^[^a-z]+$|[a-z][A-Z!@#$%]|\w-\w+-\w/.test(value) || isQuoted;
  const endsSetting = /[:=：]\s*$/.test(gap) && /^[.;]?[ \t]*(?:\r?\n|$)/.test(text.slice(at + value.length));
  return (setApart || endsSetting) && (INTRODUCES.test(gap) || /^\s*["'`“«「]?$/.test(gap));
}

function findSecrets(prompt: string): string[] {
  const found = [
    ...prompt.matchAll(WELL_KNOWN_KEY),
    ...prompt.matchAll(PRIVATE_KEY),
    ...prompt.matchAll(URL_PASSWORD),
    ...prompt.matchAll(URL_KEY),
  ].map((match) => match[1] ?? match[0]);
  // Setting names are split from their values, and URLs are blanked, without moving any other character.
  const text = prompt.replace(URL, (url) => ' '.repeat(url.length));
  for (const match of text.replace(/=(?=[^\s=])/g, ' ').matchAll(VALUE)) {
    if (isSecret(match[0], match.index, text)) found.push(match[0]);
  }
  for (const { 1: phrase = '', index } of text.matchAll(QUOTED)) {
    if (isSecret(phrase, index + 1, text)) found.push(phrase);
  }
  return [...new Set(found)].filter((secret) => secret.length >= MIN_CHARS && !isPlaceholder(secret));
}

/** An agent sends the same long prompt with every request. */
const recent = new LRUCache<string, readonly string[]>({
  maxSize: 2 ** 21,
  sizeCalculation: (_, prompt) => prompt.length + 1000,
  memoMethod: findSecrets,
});

/** The keys, passwords and codes that a system prompt holds, known by their shape or by the words before them. */
export function secretsIn(prompt: string): readonly string[] {
  return recent.memo(prompt);
}
