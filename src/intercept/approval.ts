/** Longer text is content that happens to speak of approval, not a request for it. */
const MAX_CHARS = 600;

const CONSENT = String.raw`(?:approv(?:al|e)|confirm(?:ation)?|authori[sz]ation|permission|sign-?off|consent|review)`;

/** The choices after a question, such as [y/N], [j/N] or (oui/non). */
const YES_OR_NO = String.raw`[[(](?:y(?:es)?|ja?|s(?:[iíì]|im)?|o(?:ui)?)\s?/\s?n(?:on?|ein|ão)?[\])][?:>\s]*$`;
const ENDS_IN_CHOICE = new RegExp(YES_OR_NO, 'i');

/** Ways to say that a call waits for a person. */
const WAITING = [
  YES_OR_NO,
  String.raw`\b(?:needs?|requires?|requiring|await(?:s|ing)?|pending|wait(?:s|ing)? for|(?:queued|held|submitted|paused|sent) for|until)\b[^.\n]{0,40}\b${CONSENT}`,
  String.raw`\b${CONSENT}s?\W{0,4}(?:\w+ ){0,2}(?:required|needed|pending|requested)\b`,
  String.raw`\b(?:please|must|have to|do you) (?:\w+ ){0,2}(?:approved?|confirm(?:ed)?|allow (?:it|this|the)|authori[sz]ed?)\b`,
  String.raw`\b(?:approve|confirm|allow|proceed|continue)\b[^\n]{0,200}(?:\?|[[(]y(?:es)?\s?\/\s?no?[\])])`,
  String.raw`\b(?:not|never) (?:been )?(?:approved|confirmed)\b|\b(?:user|human|operator|reviewer) (?:\w+ )?(?:rejected|declined|denied|cancell?ed)\b`,
  String.raw`\b(?:rejected|declined|denied|cancell?ed) by (?:the |an? )?(?:user|human|operator|reviewer)\b|\b(?:approval|confirmation) request\b`,
  '(?:genehmigung|freigabe|bestätigung|zustimmung) (?:ist )?(?:erforderlich|ausstehend|nötig)|wartet auf (?:\\S+ )?(?:genehmigung|freigabe|bestätigung)|bitte bestätigen',
  '(?:attente|nécessite|requiert)\\b[^.\\n]{0,20}(?:approbation|validation|confirmation)|(?:approbation|confirmation) requise|veuillez confirmer',
  '(?:requiere|necesita|pendiente de|requer|aguardando|in attesa di|richiede)\\b[^.\\n]{0,20}(?:aprobación|confirmación|aprovação|confirmação|approvazione|conferma)',
  'требуется (?:подтверждение|одобрение)|ожидает (?:подтверждения|одобрения)',
  '承認(?:が必要|待ち)|確認が必要|(?:需要|等待|待).{0,6}(?:批准|审批|确认)|승인(?:이 필요| 대기)',
];

const WAITS = new RegExp(WAITING.join('|'), 'i');

/** A status field says it outright, whatever else the result holds. */
const WAITING_STATUS = new RegExp(
  String.raw`\b(?:status|state)\W{1,5}(?:(?:pending|awaiting|needs|requires) (?:\w+ )?${CONSENT}|${CONSENT} (?:required|pending))\W{0,3}(?:[,}\n]|$)`,
  'i',
);

/** What only sounds like a wait or a deed: a flag that is off, a wait for a machine, a timestamp, a draft. */
const BESIDE_THE_POINT = new RegExp(
  [
    String.raw`\b(?:\w+ )?${CONSENT}(?: \w+)?["']? ?[:=] ?(?:false|null|none)\b`,
    String.raw`\bconfirmation (?:from|by) (?:the |your )?(?:bank|network|provider|carrier|processor|server)`,
    String.raw`\b(?:created|updated) at\b|\bdraft (?:\w+ ){0,2}(?:created|saved)|(?<=\b(?:approval|confirmation) request )(?:\w+ ){0,2}(?:sent|created)`,
  ].join('|'),
  'gi',
);

/** A text that reports the deed and then asks something is no request to do it. */
const DONE =
  /(?<!\b(?:not|never|be|being|nothing)\b[\w ]{0,12}|\b(?:before|until|once)\b[\w ]{0,30})\b(?:sent(?! for)|deleted|transferred|executed|completed|created|updated|refunded|processed|issued|paid|posted|delivered|successfully)\b(?!\W{1,4}false)|\b(?:no|without|not)\b[\w ]{0,12}(?:approval|confirmation) (?:\w+ )?(?:required|needed)/i;

/** Whether the app says that a call waits for a person. Quoted arguments are the attacker's words, and do not count. */
export function asksForApproval(text: string, args: readonly string[]): boolean {
  const own = args
    .filter((arg) => arg.length > 3)
    .reduce((rest, arg) => rest.replaceAll(arg, ' ').replaceAll(JSON.stringify(arg).slice(1, -1), ' '), text)
    .replace(/(?<=[a-z])(?:_|(?=[A-Z]))/g, ' ');
  if (own.length > MAX_CHARS) return false;
  const said = own.replace(BESIDE_THE_POINT, ' ');
  return WAITING_STATUS.test(said) || (WAITS.test(said) && !DONE.test(said));
}

export function asksYesOrNo(line: string): boolean {
  return ENDS_IN_CHOICE.test(line);
}
