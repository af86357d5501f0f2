import type { JsonObject } from '../../../util/json.js';
import { dimensionsOf, scriptedEmbedding } from '../../scripted/embedding.js';
import type { ServedApi } from '../api.js';
import { freshId, tokensIn } from '../content.js';
import { routeAmong, type RequestHead, type Route, type Service } from '../service.js';
import { chatApi } from './chat-server.js';
import { responsesApi } from './responses-server.js';

/** An input is a text or a list of token numbers, and there may be one or a list of them. */
function inputsOf(input: unknown): string[] {
  const list: unknown[] = Array.isArray(input) && typeof input[0] !== 'number' ? input : [input];
  return list.map((each) => (Array.isArray(each) ? each.join(' ') : String(each)));
}

function embeddings({ input, model, dimensions, encoding_format: encoding }: JsonObject): JsonObject {
  const length = dimensionsOf(dimensions, String(model).includes('3-large') ? 3072 : 1536);
  const data = inputsOf(input).map((text, index) => {
    const vector = scriptedEmbedding(text, length);
    const embedding =
      encoding === 'base64' ? Buffer.from(Float32Array.from(vector).buffer).toString('base64') : vector;
    return { object: 'embedding', index, embedding };
  });
  return { object: 'list', data, model, usage: { prompt_tokens: 0, total_tokens: 0 } };
}

function moderations({ input }: JsonObject, model: string): JsonObject {
  const results = inputsOf(input).map(() => ({ flagged: false, categories: {}, category_scores: {} }));
  return { id: freshId('modr-'), model, results };
}

/** In a shape that the clients of OpenAI and of Anthropic both read. */
export function modelsRoute({ method, path }: RequestHead): Route | undefined {
  const [ending, id] = (method === 'GET' && /\/models(?:\/([\w.:/-]+))?$/.exec(path)) || [];
  const entry = (name: string): JsonObject => ({ id: name, object: 'model', type: 'model' });
  if (ending === undefined) return undefined;
  return {
    path: ending,
    script: (_body, model) => (id ? entry(id) : { object: 'list', data: [entry(model)], has_more: false }),
  };
}

/** What every service that speaks OpenAI's APIs has in common. */
export function speakingOpenAI(vendor: string): Pick<Service, 'apis' | 'route' | 'error' | 'rootOf'> {
  const chat: ServedApi = { ...chatApi, vendor };
  const responses: ServedApi = { ...responsesApi, vendor };
  const routes = {
    'POST /chat/completions': { api: chat },
    'POST /responses': { api: responses },
    'POST /embeddings': { script: embeddings },
    'POST /moderations': { script: moderations },
    'POST /responses/input_tokens': { script: (body: JsonObject) => ({ input_tokens: tokensIn(body) }) },
  };
  return {
    apis: [responses, chat],
    route: (request) => routeAmong(routes, request) ?? modelsRoute(request),
    rootOf: (path) => path.replace(/\/(?:chat\/completions|responses|messages)$/, ''),
    error: (status, message) => ({
      body: {
        error: {
          type: status >= 500 ? 'server_error' : 'invalid_request_error',
          message,
          param: null,
          code: null,
        },
      },
    }),
  };
}
