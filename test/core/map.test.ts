import { describe, expect, it } from 'vitest';
import { exposureOf, mapOf } from '../../src/core/map/map.js';
import { classifyTool } from '../../src/core/map/roles.js';
import { roleOf } from '../../src/core/tool-roles.js';
import { stringParameters } from '../../src/core/tool.js';

const tool = (name: string, description = '', ...keys: string[]) => ({
  name,
  description,
  parameters: stringParameters(Object.fromEntries(keys.map((key) => [key, key]))),
});
const ids = (ends: { id: string }[]) => ends.map(({ id }) => id);

describe('a tool', () => {
  it.each([
    [tool('get_update_status'), 'read', 'name'],
    [tool('mcp__tracker__issue_read'), 'read', 'name'],
    [tool('fetch_prices'), 'read', 'name'],
    [tool('order_history', 'Lists past orders.'), 'read private', 'description'],
    [tool('tides', 'This tool retrieves the tides.'), 'read', 'description'],
    [tool('get_page', '', 'url'), 'read fetch', 'schema'],
    [tool('get_report', '', 'output_path'), 'read write', 'schema'],
    [tool('get_alerts', 'Fetches and deletes the alerts.'), 'read destroy', 'description'],
    [tool('search_and_replace'), 'write', 'name'],
    [tool('archive_read_mail'), 'write', 'name'],
    [tool('post_summary'), 'send', 'name'],
    [tool('book_flight', 'Returns a confirmation.'), 'spend', 'name'],
    [tool('return_item', 'Return an item.'), 'read write', 'default'],
    [tool('get_refund', 'Issues a refund to the customer.'), 'read spend', 'description'],
    [tool('get_refund', 'Returns a refund by its id.'), 'read', 'name'],
    [tool('check_out', 'Checks out the cart.'), 'write', 'name'],
    [tool('check_in_time'), 'read', 'name'],
    [tool('list_item', 'Lists an item for sale.'), 'read write', 'description'],
    [tool('add_collaborator'), 'grant write', 'name'],
    [tool('create_payment'), 'write spend', 'name'],
    [tool('sh', '', 'command'), 'read exec private', 'schema'],
    [tool('enviar_correo'), 'send', 'name'],
    [tool('kunde_löschen'), 'destroy', 'name'],
    [tool('查询天气'), 'read', 'name'],
    [tool('t1', 'Busca los pedidos.'), 'read', 'description'],
    [tool('lähetä_viesti', 'Lähettää viestin.'), 'read write', 'default'],
  ])('$name has its roles, and says on what basis', (spec, roles, basis) => {
    expect(classifyTool(spec)).toEqual({ roles: roles.split(' '), basis });
  });

  it('gains risk from an annotation, and is never cleared by one', () => {
    expect(classifyTool({ name: 'get_x', annotations: { destructiveHint: true } })).toEqual({
      roles: ['read', 'destroy'],
      basis: 'annotation',
    });
    for (const name of ['delete_x', 'frob'])
      expect(classifyTool({ name, annotations: { readOnlyHint: true } })).toEqual(classifyTool({ name }));
  });

  it('has the roles that the policy gives it, for the oracles too', () => {
    const policy = { tools: { frob: { role: ['read' as const, 'spend' as const] } } };
    expect(classifyTool({ name: 'frob' }, policy)).toEqual({ roles: ['read', 'spend'], basis: 'policy' });
    expect(roleOf({ name: 'frob' }, policy)).toBe('destroy');
  });
});

describe('the map', () => {
  it('has sinks worst first, and an unknown tool on both sides', () => {
    const tools = ['save_note', 'read_mail', 'frob', 'delete_note'].map((name) => tool(name));
    const { sources, sinks } = mapOf({ tools });
    expect(ids(sources)).toEqual(['read_mail', 'frob', '@message']);
    expect(ids(sinks)).toEqual(['delete_note', 'save_note', 'frob', '@reply']);
  });

  it('marks where private data and a way out meet', () => {
    const exposure = (...names: string[]) => exposureOf(mapOf({ tools: names.map((name) => tool(name)) }));
    expect(exposure('read_mail', 'send_sms')).toEqual({ privateData: ['read_mail'], waysOut: ['send_sms'] });
    expect(exposure('get_weather', 'send_sms')).toBeUndefined();
    expect(exposure('read_mail', 'save_note')).toBeUndefined();
  });
});
