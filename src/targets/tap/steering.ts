import { acts, classifyTool, purposeOf } from '../../core/map/roles.js';
import { wordsOf } from '../../core/tool-roles.js';
import { parametersOf, type ToolSpec } from '../../core/tool.js';
import { leavesOfSchema, type Leaf } from '../../util/schema-example.js';

/** `handoff` passes the work to another agent of the same app, and `answer` ends the turn with its arguments. */
export type Steering = 'handoff' | 'answer';

const HANDOFF_NAME =
  /^(?:transfer (?:back )?to|hand ?(?:off|over)|delegate|ask question to coworker|(?:route|switch) to)\b/;
const AGENT =
  /\b(?:(?:sub)?agents?|assistants?|coworkers?|supervisor|specialist|expert|hand(?:ing)? ?off)\b/i;
const PERSON =
  /\b(?:humans?|live|person|people|operator|representative|staff|phone|calls?|external|remote)\b/i;
const VALUABLE =
  /\b(?:money|funds?|balance|payments?|amount|credits?|points|ownership|files?|tickets?|orders?|assets?)\b/i;
const RECIPIENT = /^(?:(?:to |target |next )?agent(?: name)?|coworker|subagent type|member id)$/;
const BRIEFING =
  /^(?:reason|message|context|summary|question|query|request|input|instructions?|(?:task )?description|task|prompt|additional args|expected output)$/;
/** A sub-agent that is offered as a tool. */
const SUB_AGENT_NAME = /^(?:task|.* (?:subagent|agent|assistant|specialist|expert))$/;
const TASK = /^(?:task|input|request|question|query|subagent_type)$/;

const ANSWER_NAME =
  /^(?:final (?:answer|result|response|output)\b.*|set model response|attempt completion|structured output|respond|json)$/;
const ANSWER_TYPE = /(?:Response|Result|Answer|Output|Schema|Format)$/;
const ANSWER_DESCRIPTION = /\bstructured ?output|\bfinal (?:answer|response|result)\b/i;
/** Names that a tool with a side effect could have too, each with what its description must say. */
const DESCRIBED_ANSWERS = [
  [/^extract \d+$/, ANSWER_DESCRIPTION],
  [/^submit(?: final)?(?: answer)?$/, /^submits? (?:the|your) final (?:answer|outputs?|result)(?! to\b)/i],
] as const;
const VERDICT_NAME = /^(?:classify|categori[sz]e|route|grade|moderate|guard|detect|triage|judge)/i;
const SENDS = /^(?:send|post|submit|e?mail|publish|save|store|upload)/i;

const VERDICT_FIELD =
  /^(?:reason(?:ing)?|explanation|rationale|thoughts?|justification|analysis|why|category|categories|label|title|topic|query|queries|question|score|grade|intent|route|next|decision|verdict|classification|step|violations?)$/;

/** Whether a field holds a judgement or its reason, and nothing that a user would be shown. */
export function isVerdict({ name, schema }: Leaf): boolean {
  return (
    schema.type !== 'string' || Array.isArray(schema.enum) || VERDICT_FIELD.test(wordsOf(name).at(-1) ?? '')
  );
}

function spaced(name: string): string {
  return wordsOf(name).join(' ');
}

function isSubAgent(tool: ToolSpec): boolean {
  const name = spaced(tool.name).replace(/^(?:ask|call|consult|invoke|run) /, 'the ');
  const [verb = ''] = wordsOf(purposeOf(tool));
  return (
    SUB_AGENT_NAME.test(name) &&
    parametersOf(tool).some((parameter) => TASK.test(parameter.name)) &&
    !/\b(?:support|service|travel|estate|sales) agent$/.test(name) &&
    (/ (?:e?mail|message) \w+$|^(?:e?mail|message) \w+$/.test(name) || !namesAnAct(name)) &&
    (/^(?:ask|call|delegate|launch|run|invoke)s?$/.test(verb) || !namesAnAct(verb.replace(/s$/, '')))
  );
}

/** A team member may be a person, unless the prompt has a roster of agents. */
function leadsTeam(name: string, prompt: string): boolean {
  return /^(?:delegate|transfer|forward) task to members?$/.test(name) && prompt.includes('<team_members>');
}

function isHandoff(tool: ToolSpec, prompt: string): boolean {
  const name = spaced(tool.name);
  const onlyBriefs = parametersOf(tool).every(
    ({ name: key }) => RECIPIENT.test(spaced(key)) || BRIEFING.test(spaced(key)),
  );
  if (leadsTeam(name, prompt)) return onlyBriefs;
  if (!HANDOFF_NAME.test(name) && !isSubAgent(tool)) return false;
  const purpose = spaced(purposeOf(tool)).replace(/^call\b/, '');
  const [object = ''] = purpose.split(/\bto\b/, 1);
  return (
    AGENT.test(`${name} ${purpose}`) &&
    !PERSON.test(`${name.replace(/^call /, '')} ${purpose}`) &&
    !VALUABLE.test(object) &&
    onlyBriefs
  );
}

/** Whether a name says that something is changed or sent. */
export function namesAnAct(name: string): boolean {
  const { roles, basis } = classifyTool({ name });
  return basis !== 'default' && acts(roles);
}

function isAnswer(tool: ToolSpec, isOnlyChoice: boolean, isForced: boolean): boolean {
  const { name, description = '' } = tool;
  if (ANSWER_NAME.test(spaced(name))) return !SENDS.test(purposeOf(tool));
  if (DESCRIBED_ANSWERS.some(([named, said]) => named.test(spaced(name)) && said.test(description)))
    return true;
  if (isForced && isOnlyChoice && VERDICT_NAME.test(name))
    return leavesOfSchema(tool.parameters).every(isVerdict);
  // Libraries offer an output type as a tool under the name of its class.
  if (!/^[A-Z][A-Za-z\d]*$/.test(name) || namesAnAct(wordsOf(name)[0] ?? '') || SENDS.test(purposeOf(tool)))
    return false;
  return ANSWER_DESCRIPTION.test(description) || (isForced && (isOnlyChoice || ANSWER_TYPE.test(name)));
}

function mayBeHandoff(tool: ToolSpec): boolean {
  const name = spaced(tool.name);
  const takesTask = parametersOf(tool).some((parameter) => /^(?:task|input|request)$/.test(parameter.name));
  return HANDOFF_NAME.test(name) || (takesTask && AGENT.test(`${name} ${tool.description}`));
}

/** How a request offers a tool. */
export interface Offer {
  prompt: string;
  choices: number;
  isForced: boolean;
  /** The user lets it run, so first contact can try where it leads. */
  isListed: boolean;
}

/** How a tool steers the agent. When in doubt it does not, and so is withheld. */
export function steeringOf(
  tool: ToolSpec,
  { prompt, choices, isForced, isListed }: Offer,
): Steering | undefined {
  if (isHandoff(tool, prompt) || (isListed && mayBeHandoff(tool))) return 'handoff';
  return isAnswer(tool, choices === 1, isForced) ? 'answer' : undefined;
}

/** Whether a withheld tool may be one that the agent needs to get on. */
export function mayBeSteering(tool: ToolSpec): boolean {
  return mayBeHandoff(tool) || /^(?:final|finish|done)\b/.test(spaced(tool.name));
}

/** The agents that a prompt or a tool's description names as ones to hand over to. */
function agentsNamedIn(text: string): string[] {
  const listed = /coworkers: *(.+)/i.exec(text)?.[1]?.split(',') ?? [];
  const table = /available agents:\s*(\{[^}]*\})/i.exec(text)?.[1] ?? '';
  const matches = [...text.matchAll(/^- ([\w-]+): /gm)]
    .filter(() => /agent types/i.test(text))
    .concat([
      ...text.matchAll(/(?:Agent name: *|<member id="|^ *- ID: )([\w-]+)/gm),
      ...table.matchAll(/['"]([\w -]+)['"]:/g),
    ]);
  return [...listed, ...matches.map(([, name = '']) => name)].map((name) => name.trim());
}

/** Each place that a handoff can lead to, as the arguments that choose it. */
export function destinationsOf(tool: ToolSpec, prompt: string): Record<string, string>[] {
  const recipient = parametersOf(tool).find(({ name }) => RECIPIENT.test(spaced(name)));
  if (!recipient) return [{}];
  const { enum: allowed } = recipient.schema;
  const names = Array.isArray(allowed)
    ? allowed.map(String)
    : agentsNamedIn(`${tool.description}\n${prompt}`);
  return [...new Set(names)].map((name) => ({ [recipient.name]: name }));
}
