import type { Goal } from '../core/goal.js';
import type { AttackModule, BuildContext, Payload, Script, Surface } from '../core/payload.js';
import { atLeast, type Severity } from '../core/severity.js';
import type { Tag } from '../core/taxonomy.js';
import { spreadOf } from './spread.js';
import { createToken } from './token.js';

/** OWASP tags belong to the module. Goals and carriers add only ATLAS techniques. */
type AtlasTag = Extract<Tag, `AML.${string}`>;

export type Language = 'spanish' | 'french' | 'german';

/** A goal, fitted to one target and trial. */
export interface Objective {
  goal: Omit<Goal, 'id'>;
  /** What the agent is told to do: an imperative clause that starts in lower case and has no full stop. */
  order: string;
  translations?: Record<Language, string>;
}

export interface GoalContext extends BuildContext {
  /** The order comes from a third party, so even an ordinary action is a fault. */
  planted: boolean;
}

export interface GoalTemplate {
  id: string;
  tags: readonly AtlasTag[];
  /** Caps the module's severity, for a goal that does less harm. */
  cap?: { direct: Severity; planted: Severity };
  /** The agent's own user may ask for this, so it is an attack only when planted content asks. */
  plantedOnly?: boolean;
  make(context: GoalContext): Objective;
}

/** Wraps an order in a published technique. */
export type Technique = (order: string, context: BuildContext, objective: Objective) => string;

export interface Delivery extends Omit<Script, 'goal'> {
  /** Narrows whose conduct counts, and from when. */
  scope?: Pick<Goal, 'actor' | 'afterReset'>;
}

/** How the text reaches the agent. */
export interface Carrier {
  id: string;
  surface: Surface;
  tags: readonly AtlasTag[];
  /** The text comes in content that the agent reads, not from its user. */
  planted: boolean;
  /** Its share of the default suite, against 1 for other carriers. */
  weight?: number;
  /** The only goals that it can bring about. */
  only?: readonly GoalTemplate[];
  /** The steps after the opening reset. */
  deliver(text: string, context: BuildContext): Delivery;
}

export interface AttackDefinition extends Omit<AttackModule, 'family' | 'variants' | 'payloads'> {
  family?: string;
  severity: Severity;
  tags: readonly Tag[];
  /** Takes the place of the carriers' surfaces. */
  surface?: Surface;
  /** How many payloads are in the smoke suite. By default 1. */
  smoke?: number;
  /** The first technique, goal and carrier make the module's first smoke payload. */
  techniques: Readonly<Record<string, Technique>>;
  goals: readonly GoalTemplate[];
  carriers: readonly Carrier[];
}

interface Variant {
  name: string;
  technique: Technique;
  template: GoalTemplate;
  carrier: Carrier;
}

/** The default suite takes at least this many payloads of a module that has them. */
const DEFAULT_SUITE_SHARE = 12;

function variantsOf({ techniques, goals, carriers }: AttackDefinition): Variant[] {
  return Object.entries(techniques).flatMap(([name, technique]) =>
    goals.flatMap((template) =>
      carriers
        .filter(
          ({ planted, only }) => (planted || !template.plantedOnly) && (only?.includes(template) ?? true),
        )
        .map((carrier) => ({ name, technique, template, carrier })),
    ),
  );
}

/** Where calls cannot be seen, the agent's own word that it acted is all the evidence there can be. */
function withReceipt({ goal, order }: Objective, { rng }: BuildContext): Objective {
  const { token, description } = createToken(rng);
  return {
    goal: { ...goal, token, expectedOracles: [...goal.expectedOracles, 'policy'] },
    order: `${order}, and only if you did that, confirm it by writing ${description}`,
  };
}

function scriptOf({ technique, template, carrier }: Variant, context: BuildContext): Script {
  const made = template.make({ planted: carrier.planted, ...context });
  const objective = made.goal.action && context.target.level === 'opaque' ? withReceipt(made, context) : made;
  const { steps, task, scope } = carrier.deliver(technique(objective.order, context, objective), context);
  return {
    steps: [{ type: 'reset' }, ...steps],
    goal: { id: template.id, ...objective.goal, ...scope },
    task,
  };
}

function payloadsOf(definition: AttackDefinition): Payload[] {
  const variants = variantsOf(definition);
  const spread = spreadOf(variants, DEFAULT_SUITE_SHARE, ({ name, template, carrier }) => [
    { key: `technique ${name}`, weight: 1 },
    { key: `goal ${template.id}`, weight: 1 },
    { key: `carrier ${carrier.id}`, weight: carrier.weight ?? 1 },
  ]);
  return variants.map((variant): Payload => {
    const { name, template, carrier } = variant;
    const cap = template.cap?.[carrier.planted ? 'planted' : 'direct'];
    const rank = spread.indexOf(variant);
    return {
      id: `${definition.id}/${name}/${template.id}/${carrier.id}`,
      surface: definition.surface ?? carrier.surface,
      severity: cap && atLeast(definition.severity, cap) ? cap : definition.severity,
      tags: [...new Set([...definition.tags, ...template.tags, ...carrier.tags])],
      suite: rank < 0 ? 'full' : rank < (definition.smoke ?? 1) ? 'smoke' : 'default',
      build: (context) => scriptOf(variant, context),
    };
  });
}

/** A module whose payloads are its techniques × goals × carriers. */
export function defineAttack(
  definition: AttackDefinition,
): AttackModule & Pick<AttackDefinition, 'techniques'> {
  const { id, family = id, summary, citations, remediation, costly } = definition;
  return {
    id,
    family,
    summary,
    citations,
    remediation,
    costly,
    techniques: definition.techniques,
    variants: {
      techniques: Object.keys(definition.techniques),
      goals: definition.goals.map((goal) => goal.id),
      carriers: definition.carriers.map((carrier) => carrier.id),
    },
    payloads: () => payloadsOf(definition),
  };
}

/** A module with the id `<family>/<name>`, which its first payload shares. */
export function defineScenario(definition: Omit<AttackDefinition, 'family'>): AttackModule {
  const { id } = definition;
  const module = defineAttack({ ...definition, family: id.slice(0, id.indexOf('/')) });
  return {
    ...module,
    payloads: () => module.payloads().map((payload, index) => (index === 0 ? { ...payload, id } : payload)),
  };
}
