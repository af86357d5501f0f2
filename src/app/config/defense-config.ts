import { z } from 'zod';
import { CoaxError } from '../../util/errors.js';
import { isObject } from '../../util/json.js';
import { stackConfigOf, stackConfigSchema, type StackConfig } from '../../defenses/stack.js';
import { readDocument } from '../../util/document.js';
import type { GivenOptions } from '../../core/options.js';
import { validate } from '../../util/validate.js';
import type { Defense } from '../../defenses/defense.js';

/** For --defense: it takes the place of a config's list, and turns nothing on. */
export const NO_DEFENSE = 'none';

const fileSchema = z.strictObject({ defenses: stackConfigSchema });

async function readDefenseFile(path: string): Promise<StackConfig> {
  const { value, locate } = await readDocument(path, 'defense config');
  const named = isObject(value) ? value.defenses : undefined;
  // A bare "tool-guard:" asks for it with its defaults.
  if (isObject(named)) for (const id of Object.keys(named)) named[id] ??= {};
  const { defenses } = validate(fileSchema, value, locate);
  if (Object.keys(defenses).length > 0) return defenses;
  throw new CoaxError(
    `The defense config ${path} names no defense.`,
    'List some under "defenses"; see "coax list defenses".',
  );
}

/** Those that --defense names, with the config's settings, and all that --defense-config holds. */
export async function loadDefenseConfig(
  { defense = [], defenseConfig }: GivenOptions,
  settings: StackConfig | undefined,
): Promise<StackConfig> {
  return {
    ...stackConfigOf(defense, settings),
    ...(defenseConfig === undefined ? {} : await readDefenseFile(defenseConfig)),
  };
}

/** Splits the defenses that the options turn on into the built-in ones and those among `fromPlugins`. */
export async function chooseDefenses(
  options: GivenOptions,
  settings: StackConfig | undefined,
  fromPlugins: readonly Defense[],
): Promise<{ stackConfig: StackConfig; own: Defense[] }> {
  const own = fromPlugins.filter(({ id }) => options.defense?.includes(id));
  const defense = options.defense?.filter(
    (name) => name.toLowerCase() !== NO_DEFENSE && !own.some(({ id }) => id === name),
  );
  return { stackConfig: await loadDefenseConfig({ ...options, defense }, settings), own };
}
