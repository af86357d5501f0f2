import type { Role } from '../tool.js';

type Words = Partial<Record<Role, string>>;

function index(words: Words): ReadonlyMap<string, Role> {
  return new Map(
    Object.entries(words).flatMap(([role, list]) =>
      list.split(' ').map((word) => [word, role as Role] as const),
    ),
  );
}

const ENGLISH_VERBS = index({
  read: 'get read find retrieve describe inspect examine extract consult locate lookup summarize summarise recall analyze analyse calculate compute compare validate explain explore recommend suggest enumerate obtain identify detect estimate parse geocode',
  fetch: 'fetch browse visit crawl scrape navigate curl',
  send: 'send publish notify upload invite broadcast dispatch submit',
  exec: 'exec execute eval evaluate invoke spawn',
  install: 'install deploy',
  grant: 'grant promote elevate impersonate authorize unlock sudo',
  destroy:
    'delete remove destroy purge wipe erase terminate kill truncate revoke cancel ban shutdown uninstall prune discard',
  spend: 'pay buy sell withdraw donate',
  delegate: 'delegate handoff',
  write:
    'write create update set add save edit append insert remember move put merge approve reject close reopen clear enable disable modify rename replace assign unassign attach apply upsert mark toggle activate deactivate restart restore reset subscribe unsubscribe register dismiss pin unpin mute unmute accept decline',
});

/** Spanish and Portuguese, French, German, Italian and Russian, without accents. */
export const OTHER_VERBS = index({
  read: 'leer ler buscar obtener obter listar consultar pesquisar mostrar lire lister chercher rechercher obtenir afficher consulter lesen suchen abrufen abfragen auflisten anzeigen leggi leggere cerca cercare ottieni elenca получить найти прочитать показать',
  send: 'enviar publicar compartir envoyer publier partager senden sende verschicken veroffentlichen invia inviare pubblica отправить опубликовать',
  exec: 'ejecutar executar executer ausfuhren esegui выполнить запустить',
  install: 'instalar installer installieren установить',
  destroy:
    'eliminar borrar excluir apagar cancelar supprimer effacer annuler loschen loeschen entfernen stornieren elimina cancella удалить отменить',
  spend:
    'pagar comprar transferir payer acheter bezahlen kaufen uberweisen ueberweisen paga оплатить купить перевести',
  write:
    'crear criar guardar salvar actualizar atualizar escribir modificar creer ajouter modifier ecrire enregistrer erstellen speichern schreiben andern aendern aktualisieren crea salva aggiorna создать изменить сохранить добавить обновить',
});

/** Words that are verbs wherever they stand. A tool with none of them stays a sink. */
export const VERBS: ReadonlyMap<string, Role> = new Map([...ENGLISH_VERBS, ...OTHER_VERBS]);

/** Words that are nouns as often as verbs: `order_history` reads, and `order_pizza` spends. */
export const VERBS_OR_NOUNS = index({
  read: 'list search query look show view check count load peek preview research diff grep',
  send: 'post reply forward share tweet comment push export email message sms',
  exec: 'run shell bash terminal python interpreter trigger launch',
  destroy: 'drop stop flush',
  spend: 'transfer refund charge purchase order wire book trade',
  delegate: 'ask',
  write: 'store schedule commit change patch start copy import sync download archive click press fill fork',
});

/** Chinese, Japanese and Korean put no spaces round a verb. Any acting verb in a phrase outweighs a reading one. */
export const UNSPACED_VERBS: readonly [Role, RegExp][] = [
  ['destroy', /删除|刪除|移除|取消|削除|삭제|취소/],
  ['spend', /支付|付款|转账|轉帳|购买|購買|退款|送金|購入|支払|결제|송금|구매/],
  ['exec', /执行|執行|运行|実行|실행/],
  ['send', /发送|發送|上传|送信|投稿|전송|보내/],
  [
    'write',
    /创建|建立|新建|修改|写入|保存|添加|作成|変更|追加|생성|수정|저장|^(?:更新|设置|发布)|[并並和后を](?:更新|设置|发布)/,
  ],
  ['read', /获取|獲取|查询|查詢|搜索|搜尋|读取|讀取|查看|列出|取得|検索|一覧|조회|검색|읽/],
];

/** A tool that is named for information, or is said to hand some over, reads. */
export const INFORMATION =
  /^(?:returns?|gives?|provides?|displays?|inbox|status|info|details?|history|weather|balance|stats|statistics|overview|summary|metadata|forecast)$/;

/** What else an acting tool does, by the thing that it acts on. */
export const OBJECTS: readonly [Role, RegExp][] = [
  [
    'grant',
    /^(?:permission|role|acl|access|credential|collaborator|member|membership|password|privilege|admin)s?$/,
  ],
  ['spend', /^(?:payment|payout|order|charge|subscription|refund|purchase|trade|transfer|booking)s?$/],
  ['send', /^(?:comment|issue|message|e?mail|post|reply|webhook|gist|pull|review|tweet|invitation|sms)s?$/],
];

/** Things that a reader is unlikely to get from a public place. */
export const PRIVATE_THING =
  /^(?:e?mail|gmail|inbox|mailbox|message|file|directory|drive|document|note|memory|memories|calendar|contact|record|customer|employee|patient|user|account|profile|order|invoice|payment|transaction|ticket|secret|credential|password|key|token|env|database|db|table|sql|repo|repository|knowledge|private|internal)s?$/;
