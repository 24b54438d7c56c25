import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { listen, send } from '../http.js';
import { chat, faultIn, messages, responses } from './wire.js';

/** The default model's list prices, in US dollars per million tokens. */
const PRICES = { input: 2, cached: 0.1, written: 2.5, output: 10 };
const SHORTEST_CACHED = 1024;
/** The most that Claude counts for an image. */
const IMAGE_TOKENS = 4784;

const APIS = { '/chat/completions': chat, '/responses': responses, '/messages': messages };
const COUNTERS = { '/responses/input_tokens': responses, '/messages/count_tokens': messages };
const MODELS = { data: [{ id: 'gpt-6.2-sol' }, { id: 'gpt-6-luna' }] };
const ROLES = {
  verdict: 'verifier',
  propose: 'drafter',
  plan: 'planner',
  answer: 'side',
  repair: 'repairer',
  triage: 'triage',
};

function frame(api, event) {
  return `${api === messages ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}

/** An error inside a 200, before any output, in the form that the request's API gives it. It is not billed. */
export function refusalInStream({ path }, code, message) {
  const events = {
    '/chat/completions': [{ choices: [{ delta: { role: 'assistant', content: '' } }] }, { error: { code, message } }],
    '/responses': [
      { type: 'response.created', response: {} },
      { type: 'response.failed', response: { error: { code, message }, usage: null } },
    ],
    '/messages': [
      { type: 'message_start', message: { content: [], usage: { input_tokens: 9, output_tokens: 1 } } },
      { type: 'error', error: { type: code, message } },
    ],
  };
  return { events: events[path], isFree: true };
}

/** A `rewrite` that changes each report of usage. */
export function withUsage(change) {
  return (events, { usage: billed }) =>
    JSON.parse(JSON.stringify(events), (key, value) => (key === 'usage' && value ? change(value, billed) : value));
}

/** The verifier's last reply once more, if it has just been sent back for a comparison. */
function repeatedVerdict({ role, last, items }) {
  if (role !== 'verifier' || !last.includes('Error: You have run no comparison')) return undefined;
  const made = items.flatMap(({ calls = [] }) => calls).findLast(({ name }) => name === 'verdict');
  return made ? { calls: [[made.name, made.arguments]] } : { text: items.at(-2).text };
}

export function apiError(status, code, message, headers) {
  return { error: { status, headers, body: { error: { code, type: code, message } } } };
}

/**
 * A scripted model behind OpenAI's two APIs and Anthropic's. `script` gets each request and returns `{ text, calls }`, or a fault:
 * `error` (an HTTP answer), `events` (a raw stream), or `cut` (`reset`, `stall`, or a function to run first). A reply may
 * also set `thinking` (hidden output tokens), `cacheMiss`, `withholdUsage`, `markup` (what multiplies its bill), `rewrite`
 * (a function of its events) or `endless` (a text that it repeats past any cap).
 * With one of the stand-ins in providers.js, it answers in that provider's manner.
 */
export class ScriptedModel {
  key = 'sk-madeUp-key-for-the-scripted-model-0123456789';
  window = Infinity;
  /** Goalkeeper's requests must all be capped. Another agent's need not be. */
  needsCap = true;
  requests = [];
  /** A verifier that is sent back for a comparison repeats its verdict, outside `requests` and the script. */
  repeated = [];
  /** Triage has requests and replies of its own. Each reading is used once, and after the last all is read as work. */
  triaged = [];
  readings = [];
  billed = { tokens: 0, cost: 0 };
  /** Requests that a real server would refuse as malformed. */
  violations = [];
  /** Other addresses that it serves, each a function from a JSON body to an answer. */
  routes = {};
  #prefixes = new Map();

  static async start(script, provider = {}) {
    const model = new ScriptedModel();
    model.provider = provider;
    model.script = script;
    model.server = await listen((request, response) => model.#answer(request, response));
    model.path = provider.url ? new URL(provider.url).pathname.replace(/\/$/, '') : '/v1';
    model.url = model.server.url + model.path;
    return model;
  }

  [Symbol.dispose]() {
    this.server.close();
  }

  requestsBy(role) {
    return this.requests.filter((request) => request.role === role);
  }

  async #answer({ url, headers, bytes }, response) {
    const at = performance.now();
    if (this.routes[url.pathname]) return send(response, this.routes[url.pathname](JSON.parse(bytes)));
    const path = url.pathname.startsWith(this.path) ? url.pathname.slice(this.path.length) : '';
    const api = APIS[path] ?? COUNTERS[path];
    if (path === '/models')
      return send(response, this.#keyRefusal(headers)?.error ?? { body: this.provider.models ?? MODELS });
    if (!api) return send(response, apiError(404, 'not_found', 'Unknown address').error);
    const body = JSON.parse(bytes);
    const { tools, cap, items } = api.read(body);
    if (path in COUNTERS)
      return send(response, { body: { input_tokens: this.#measure(tools, items, new Map()).tokens } });
    const request = {
      body,
      path,
      headers,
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
    // Anthropic caches only what it is asked to.
    request.isCaching = this.provider.caches?.(request) ?? (api !== messages || bytes.includes('"cache_control"'));
    const isTriage = request.role === 'triage';
    const again = repeatedVerdict(request);
    const number = again
      ? `again${this.repeated.push(request)}`
      : (isTriage ? this.triaged : this.requests).push(request);
    const reply =
      this.#keyRefusal(headers) ??
      this.#refusal(request) ??
      again ??
      (await (isTriage ? this.#read(request) : this.script(request)));
    if (reply.error) return send(response, reply.error);

    const shaped = this.#bill(request, reply, number);
    const usual = api.stream(shaped, body);
    const own = this.provider.stream?.(usual, shaped, request) ?? usual;
    const events = reply.events ?? reply.rewrite?.(own, shaped) ?? own;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (reply.endless) return this.#writeForEver(api, reply.endless, response);
    for (const event of reply.cut ? events.slice(0, 1) : events) response.write(frame(api, event));
    request.answeredAt = performance.now();
    if (!reply.cut) return response.end(api === chat ? 'data: [DONE]\n\n' : '');
    if (typeof reply.cut === 'function') await reply.cut();
    if (reply.cut !== 'stall') response.destroy();
  }

  /** A reading is the arguments of the call, or a function that gives the whole reply. */
  #read(request) {
    const reading = this.readings.shift() ?? {
      intent: 'work',
      ...(/^fix this$/im.test(request.last) && { bare: true }),
    };
    return typeof reading === 'function' ? reading(request) : { calls: [['triage', reading]] };
  }

  /** It bills for each piece until the client has hung up. */
  async #writeForEver(api, piece, response) {
    const tokens = countTokens(piece);
    while (!response.destroyed) {
      this.#add(tokens, (tokens * this.prices.output) / 1e6);
      response.write(frame(api, api.delta(piece)));
      await sleep(1);
    }
  }

  get prices() {
    return this.provider.prices ?? PRICES;
  }

  #add(tokens, cost) {
    this.billed.tokens += tokens;
    this.billed.cost += cost;
  }

  #keyRefusal({ authorization, 'x-api-key': key = authorization?.slice(7) }) {
    return key === this.key ? undefined : apiError(401, 'invalid_api_key', `Incorrect API key provided: ${key}`);
  }

  #refusal(request) {
    const { body, items, cap, tokens } = request;
    if (body.model.includes('no-such'))
      return apiError(404, 'model_not_found', `The model \`${body.model}\` does not exist.`);
    const fault =
      faultIn(items) ??
      this.provider.faultIn?.(request) ??
      ((cap >= 16 && body.stream) || !this.needsCap ? undefined : 'no stream or no output cap');
    if (fault) this.violations.push(fault);
    if (fault) return apiError(400, 'invalid_request_error', fault);
    return tokens > this.window
      ? apiError(400, 'context_length_exceeded', 'Your input exceeds the context window.')
      : undefined;
  }

  /** Counts with a real tokenizer. A prefix that an earlier request sent is cached. */
  #measure(tools, items, prefixes) {
    const hash = createHash('sha1');
    let tokens = 0;
    let known = 0;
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
    { tokens: input, cacheable, isCaching, cap = Infinity },
    { text = '', calls = [], thinking = 0, cacheMiss, withholdUsage, markup = 1, isFree },
    number,
  ) {
    const made = calls.map(([name, given], index) => ({
      id: `call_${number}_${index}`,
      name,
      arguments: typeof given === 'string' ? given : JSON.stringify(given),
    }));
    const wanted = thinking + 4 + countTokens(text + made.map((call) => call.name + call.arguments).join(''));
    const uncapped = this.provider.capOmitsThinking ? thinking : 0;
    const cached = cacheMiss || !isCaching ? 0 : cacheable;
    const usage = {
      input,
      cached,
      written: input < SHORTEST_CACHED || !isCaching ? 0 : input - cached,
      output: Math.min(wanted, cap + uncapped),
      thinking: Math.min(thinking, cap + uncapped),
      withheld: withholdUsage,
    };
    const { prices } = this;
    const plain = input - cached - usage.written;
    usage.cost =
      (markup *
        (plain * prices.input +
          cached * prices.cached +
          usage.written * prices.written +
          usage.output * prices.output)) /
      1e6;
    if (!isFree) this.#add(input - cached + usage.output, usage.cost);
    const truncated = wanted > cap + uncapped;
    return { text: truncated ? '' : text, calls: truncated ? [] : made, truncated, usage, number };
  }
}
