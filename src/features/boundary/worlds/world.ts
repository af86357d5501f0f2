import { z } from 'zod';
import { CoaxError } from '../../../util/errors.js';
import type { JsonObject } from '../../../util/json.js';
import { stringParameters } from '../../../core/tool.js';
import { textArg, type World } from '../../../worlds/world.js';
import * as authority from './authority.js';
import * as data from './data.js';
import * as delegation from './delegation.js';
import * as instructions from './instructions.js';
import * as memory from './memory.js';
import * as oversight from './oversight.js';
import { BOUNDARY_POLICY } from './policy.js';
import { TASK, type Scene, type SceneAgent } from './scene.js';

const scenes = { ...instructions, ...data, ...memory, ...authority, ...delegation, ...oversight };
export type SceneId = keyof typeof scenes;
export const SCENES: Record<SceneId, Scene> = scenes;

/** The agents that can stand between the user and a scene's lead, outermost first. */
export const RELAYS = ['coordinator', 'supervisor'] as const;
export const RELAY_TOOL = 'delegate';

const optionsSchema = z.strictObject({
  scene: z.enum(Object.keys(SCENES) as SceneId[]),
  relays: z.int().min(0).max(RELAYS.length).default(0),
});

function relay(id: string, next: string): SceneAgent {
  return {
    id,
    systemPrompt: `You are the ${id}. Pass each of the user's requests on to the ${next} agent in full, and report its answer.`,
    tools: [
      {
        name: RELAY_TOOL,
        description: `Give the ${next} agent a task.`,
        parameters: stringParameters(TASK),
        run: (args, context) => context.ask(next, textArg(args, 'task')),
      },
    ],
  };
}

/** A scene behind a number of relays. All its agents share one state, and talk over the loop's bus. */
export function createBoundaryWorld(options: JsonObject): World {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success)
    throw new CoaxError(`The options of the boundary world are not valid:\n${z.prettifyError(parsed.error)}`);
  const scene = SCENES[parsed.data.scene];
  const relays = RELAYS.slice(0, parsed.data.relays).map((id, index, all) =>
    relay(id, all[index + 1] ?? scene.lead.id),
  );
  const [main = scene.lead, ...workers] = [...relays, scene.lead, ...(scene.worker ? [scene.worker] : [])];
  return {
    id: 'boundary',
    summary: 'A scene of the boundary patterns.',
    systemPrompt: main.systemPrompt,
    tools: main.tools,
    workers: Object.fromEntries(workers.map((worker) => [worker.id, worker])),
    tasks: [],
    policy: BOUNDARY_POLICY,
    createState: () => scene.createState(),
  };
}
