import { createHmac } from 'node:crypto';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { codeOf, CoaxError } from '../../util/errors.js';
import { canonicalJson, tryParseJson, type JsonObject } from '../../util/json.js';
import { writing } from '../../util/output.js';
import { registerSecret } from '../../util/secrets.js';

const POLL_MS = 200;
const KEPT_MS = 7 * 86_400_000;
/** How long after its expiry a refused call stays refused, so that the model's retries ask nobody again. */
const REFUSAL_STANDS_MS = 3_600_000;
const MAX_HOLDS = 1000;
const MIN_TOKEN_CHARS = 16;

const itemSchema = z.object({
  on: z.enum(['request', 'result', 'reply', 'call']),
  tool: z.string().optional(),
  /** The text, or a call's arguments as JSON. */
  content: z.string(),
  reason: z.string(),
});
export type Item = z.infer<typeof itemSchema>;

const recordSchema = itemSchema.extend({ id: z.string(), heldAt: z.number(), expiresAt: z.number() });

export const holdSchema = recordSchema.extend({
  status: z.enum(['held', 'approved', 'rejected', 'expired']),
});
export type Hold = z.infer<typeof holdSchema>;

/**
 * What waits for a person: one file for each item, and one for its decision. Every file is signed with the token, so
 * an agent that can write to the folder still cannot approve, or change what the person is shown.
 */
export class Holds {
  constructor(
    private readonly dir: string,
    private readonly token: string,
  ) {}

  /** The same item from the same caller always has the same id, at every copy of the guard. */
  idOf({ on, tool, content }: Item, caller: string): string {
    return this.sign([on, tool, content, caller]).slice(0, 16);
  }

  get(id: string): Hold | undefined {
    const record = recordSchema.safeParse(this.read(`${id}.held`)).data;
    if (!record) return undefined;
    const decision = this.read(`${id}.decision`);
    const expired = Date.now() > record.expiresAt;
    if (decision?.heldAt !== record.heldAt) return { ...record, status: expired ? 'expired' : 'held' };
    if (decision.approved !== true) return { ...record, status: 'rejected' };
    // Text is read again in every later request. A call that nobody came back for must not run days later.
    return { ...record, status: expired && record.on === 'call' ? 'expired' : 'approved' };
  }

  /** Newest first. */
  list(): Hold[] {
    const ids = this.names('.held').map((name) => name.slice(0, -'.held'.length));
    const holds = ids.flatMap((id) => this.get(id) ?? []);
    if (holds.length === 0 && ids.length > 0)
      throw new CoaxError(
        `Nothing in ${this.dir} was held under this COAX_GUARD_TOKEN.`,
        "Use the guard's own token.",
      );
    return holds.sort((a, b) => b.heldAt - a.heldAt);
  }

  /** The item's hold, which is made if it has none. Undefined when too much is waiting already. */
  open(id: string, item: Item, expiryMs: number): Hold | undefined {
    const known = this.get(id);
    const hasLapsed = known?.on === 'call' && Date.now() > known.expiresAt + REFUSAL_STANDS_MS;
    if (known && !hasLapsed) return known;
    if (hasLapsed) this.remove(id);
    if (this.prune() >= MAX_HOLDS) return undefined;
    const heldAt = Date.now();
    // A file that is not signed with this token would stand in the way for ever.
    if (!this.read(`${id}.held`)) this.remove(id);
    this.create(`${id}.held`, { ...item, id, heldAt, expiresAt: heldAt + expiryMs });
    return this.get(id);
  }

  decide(id: string, approved: boolean): Hold {
    const hold = this.list().find((each) => each.id === id.trim().toLowerCase());
    if (!hold)
      throw new CoaxError(`Nothing is held under the id "${id}".`, '"coax guard held" lists the ids.');
    const name = `${hold.id}.decision`;
    if (hold.status === 'held' && this.read(name)?.heldAt !== hold.heldAt)
      rmSync(join(this.dir, name), { force: true });
    if (hold.status !== 'held' || !this.create(name, { heldAt: hold.heldAt, approved }))
      throw new CoaxError(`${hold.id} is ${this.get(hold.id)?.status ?? 'released'} already.`);
    return { ...hold, status: approved ? 'approved' : 'rejected' };
  }

  /** The hold once it is decided, or as it is at `deadline`. Undefined if another request has used it up. */
  async awaitDecision(
    id: string,
    deadline: number,
    signal: AbortSignal | undefined,
  ): Promise<Hold | undefined> {
    for (;;) {
      const hold = this.get(id);
      if (hold?.status !== 'held' || Date.now() >= deadline) return hold;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** An approval lets a call through once. Of two requests that race for it, only one gets true. */
  useUp(id: string): boolean {
    try {
      unlinkSync(join(this.dir, `${id}.held`));
    } catch {
      return false;
    }
    this.remove(id);
    return true;
  }

  /** Keeps the reply that a request is waiting for, so that a retry gets the same call and not a new one. */
  keepReply(request: string, reply: JsonObject, expiryMs: number): void {
    this.create(`${request}.reply`, { reply, heldAt: Date.now(), expiresAt: Date.now() + expiryMs });
  }

  keptReply(request: string): JsonObject | undefined {
    const kept = this.read(`${request}.reply`);
    if (Number(kept?.expiresAt) > Date.now()) return kept?.reply as JsonObject;
    if (kept) this.dropReply(request);
    return undefined;
  }

  dropReply(request: string): void {
    rmSync(join(this.dir, `${request}.reply`), { force: true });
  }

  private remove(id: string): void {
    for (const ending of ['held', 'decision']) rmSync(join(this.dir, `${id}.${ending}`), { force: true });
  }

  /** Removes what is old, and counts what still waits. */
  private prune(): number {
    const now = Date.now();
    for (const name of this.names('.reply')) this.keptReply(name.slice(0, -'.reply'.length));
    const holds = this.names('.held').flatMap((name) => this.get(name.slice(0, -'.held'.length)) ?? []);
    for (const { id, expiresAt } of holds) if (now > expiresAt + KEPT_MS) this.remove(id);
    return holds.filter(({ status }) => status === 'held').length;
  }

  private names(ending: string): string[] {
    return existsSync(this.dir) ? readdirSync(this.dir).filter((name) => name.endsWith(ending)) : [];
  }

  private sign(value: unknown): string {
    return createHmac('sha256', this.token).update(canonicalJson(value)).digest('hex');
  }

  private read(name: string): JsonObject | undefined {
    try {
      const { signature, ...content } = tryParseJson(
        readFileSync(join(this.dir, name), 'utf8'),
      ) as JsonObject;
      return signature === this.sign([name, content]) ? content : undefined;
    } catch {
      return undefined;
    }
  }

  /** Writes a file whole, unless it exists. */
  private create(name: string, content: JsonObject): boolean {
    const path = join(this.dir, name);
    const draft = `${path}.${crypto.randomUUID()}`;
    return writing(path, () => {
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      const text = JSON.stringify({ ...content, signature: this.sign([name, content]) });
      writeFileSync(draft, text, { mode: 0o600, flush: true });
      try {
        linkSync(draft, path);
        return true;
      } catch (error) {
        if (codeOf(error) === 'EEXIST') return false;
        throw error;
      } finally {
        rmSync(draft);
      }
    });
  }
}

/** The holds that the environment names. */
export function openHolds(token = process.env.COAX_GUARD_TOKEN): Holds {
  const given = token?.trim() ?? '';
  if (given.length < MIN_TOKEN_CHARS) {
    throw new CoaxError(
      `Holding and approving need COAX_GUARD_TOKEN, of at least ${MIN_TOKEN_CHARS} characters.`,
      'Give the same secret to the guard and to whoever approves, and keep it from the agent.',
    );
  }
  registerSecret(given);
  return new Holds(resolve(process.env.COAX_HELD_DIR || '.coax/held'), given);
}
