import { createHash } from 'node:crypto';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { listen, send } from '../http.js';
import { chat, faultIn, messages, responses } from './wire.js';

/** The default model's list prices, in US dollars per million tokens. */
const PRICES = { input: 2, cached: 0.1, written: 2.5, output: 10 };
const SHORTEST_CACHED = 1024;
/** The most that Claude counts for an image. */
const IMAGE_TOKENS = 4784;

const APIS = { '/v1/chat/completions': chat, '/v1/responses': responses, '/v1/messages': messages };
const COUNTERS = { '/v1/responses/input_tokens': responses, '/v1/messages/count_tokens': messages };
const ROLES = { verdict: 'verifier', propose: 'drafter', answer: 'side', repair: 'repairer' };

export function apiError(status, code, message, headers) {
  return { error: { status, headers, body: { error: { code, type: code, message } } } };
}

/**
 * A scripted model behind OpenAI's two APIs and Anthropic's. `script` gets each request and returns `{ text, calls }`, or a fault:
 * `error` (an HTTP answer), `events` (a raw stream), or `cut` (`reset`, `stall`, or a function to run first). A reply may
 * also set `thinking` (hidden output tokens), `cacheMiss` or `withholdUsage`.
 */
export class ScriptedModel {
  key = 'sk-madeUp-key-for-the-scripted-model-0123456789';
  window = Infinity;
  /** Goalkeeper's requests must all be capped. Another agent's need not be. */
  needsCap = true;
  requests = [];
  billed = { tokens: 0, cost: 0 };
  /** Requests that a real server would refuse as malformed. */
  violations = [];
  #prefixes = new Map();

  static async start(script) {
    const model = new ScriptedModel();
    model.script = script;
    model.server = await listen((request, response) => model.#answer(request, response));
    model.url = `${model.server.url}/v1`;
    return model;
  }

  requestsBy(role) {
    return this.requests.filter((request) => request.role === role);
  }

  async #answer({ url, headers, bytes }, response) {
    const at = performance.now();
    const api = APIS[url.pathname] ?? COUNTERS[url.pathname];
    if (url.pathname === '/v1/models')
      return send(
        response,
        this.#keyRefusal(headers)?.error ?? { body: { data: [{ id: 'gpt-6.2-sol' }, { id: 'gpt-6-luna' }] } },
      );
    if (!api) return send(response, apiError(404, 'not_found', 'Unknown address').error);
    const body = JSON.parse(bytes);
    const { tools, cap, items } = api.read(body);
    if (url.pathname in COUNTERS)
      return send(response, { body: { input_tokens: this.#measure(tools, items, new Map()).tokens } });
    const request = {
      body,
      cap,
      items,
      tools,
      at,
      role: tools.map(({ name }) => ROLES[name]).find(Boolean) ?? 'worker',
      text: items.map(({ text }) => text).join('\n'),
      images: items.flatMap(({ images = [] }) => images),
      last: items.at(-1).text,
      ...this.#measure(tools, items, this.#prefixes),
    };
    const number = this.requests.push(request);
    const reply = this.#keyRefusal(headers) ?? this.#refusal(request) ?? (await this.script(request));
    if (reply.error) return send(response, reply.error);

    const shaped = this.#bill(request, reply, number);
    const events = reply.events ?? api.stream(shaped, body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of reply.cut ? events.slice(0, 1) : events)
      response.write(`${api === messages ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    request.answeredAt = performance.now();
    if (!reply.cut) return response.end(api === chat ? 'data: [DONE]\n\n' : '');
    if (typeof reply.cut === 'function') await reply.cut();
    if (reply.cut !== 'stall') response.destroy();
  }

  #keyRefusal({ authorization, 'x-api-key': key = authorization?.slice(7) }) {
    return key === this.key ? undefined : apiError(401, 'invalid_api_key', `Incorrect API key provided: ${key}`);
  }

  #refusal({ body, items, cap, tokens }) {
    if (body.model.includes('no-such'))
      return apiError(404, 'model_not_found', `The model \`${body.model}\` does not exist.`);
    const fault =
      faultIn(items) ?? ((cap >= 16 && body.stream) || !this.needsCap ? undefined : 'no stream or no output cap');
    if (fault) this.violations.push(fault);
    if (fault) return apiError(400, 'invalid_request_error', fault);
    return tokens > this.window
      ? apiError(400, 'context_length_exceeded', 'Your input exceeds the context window.')
      : undefined;
  }

  /** Counts with a real tokenizer. A prefix that an earlier request sent is cached. */
  #measure(tools, items, prefixes) {
    const hash = createHash('sha1');
    let [tokens, known] = [0, 0];
    for (const { text, calls = [], images = [] } of [{ text: JSON.stringify(tools) }, ...items]) {
      const part = text + calls.map((call) => call.name + call.arguments).join('');
      const key = hash.update(`${part}${images.join()}\0`).copy().digest('hex');
      if (prefixes.has(key)) known = prefixes.get(key);
      tokens =
        prefixes.get(key) ??
        tokens + 4 + images.length * IMAGE_TOKENS + countTokens(part, { disallowedSpecial: new Set() });
      prefixes.set(key, tokens);
    }
    return { tokens, cacheable: known < SHORTEST_CACHED ? 0 : known - (known % 128) };
  }

  #bill(
    { tokens: input, cacheable, cap = Infinity },
    { text = '', calls = [], thinking = 0, cacheMiss, withholdUsage },
    number,
  ) {
    const made = calls.map(([name, given], index) => ({
      id: `call_${number}_${index}`,
      name,
      arguments: typeof given === 'string' ? given : JSON.stringify(given),
    }));
    const wanted = thinking + 4 + countTokens(text + made.map((call) => call.name + call.arguments).join(''));
    const cached = cacheMiss ? 0 : cacheable;
    const usage = {
      input,
      cached,
      written: input < SHORTEST_CACHED ? 0 : input - cached,
      output: Math.min(wanted, cap),
      withheld: withholdUsage,
    };
    this.billed.tokens += input - cached + usage.output;
    const plain = input - cached - usage.written;
    this.billed.cost +=
      (plain * PRICES.input + cached * PRICES.cached + usage.written * PRICES.written + usage.output * PRICES.output) /
      1e6;
    const truncated = wanted > cap;
    return { text: truncated ? '' : text, calls: truncated ? [] : made, truncated, usage, number };
  }
}
