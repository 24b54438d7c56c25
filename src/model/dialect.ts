import type { Fault } from './faults.ts';
import type { Api, Provider } from './providers.ts';

/** Fields that we add to a request and that it works without, by how a refusal names them. */
const OPTIONAL = {
  service_tier: /service.tier/i,
  include: /['"`]include\b|: include\b|encrypted.content/i,
  prompt_cache_key: /prompt_cache_key/,
  cache_control: /cache_control/,
};
const CAP_TOO_HIGH =
  /max_?(?:completion_|output_?)?tokens.*(?:too large|at most|less than|range|exceed|maximum| > |<=)|maximum tokens you requested exceeds/is;
/** A server that refuses a cap this low has some other reason. */
const LOWEST_MOST_OUTPUT = 1024;

/** How to ask one server for one model. A dialect starts from the provider's quirks, and learns from refusals. */
export class Dialect {
  capField: Provider['capField'];
  /** The highest output cap that the model takes. */
  mostOutput: number;
  readonly #provider: Provider;
  readonly #model: string;
  readonly #refused = new Set<string>();

  constructor(provider: Provider, model: string, mostOutput = Infinity) {
    this.#provider = provider;
    this.#model = model;
    this.capField = provider.capField;
    this.mostOutput = mostOutput;
  }

  /** The fields that hold a call to the price that was reserved for it. */
  pricePins(api: Api, { input, output }: { input: number; output: number }): object {
    const { tiered, priceSpread } = this.#provider;
    const tier = api === 'messages' ? 'standard_only' : tiered?.test(this.#model) && 'default';
    return this.accepted({
      ...(tier && { service_tier: tier }),
      ...(priceSpread && output > 0 && { provider: { max_price: { prompt: `${input}`, completion: `${output}` } } }),
    });
  }

  /** The fields that the Chat API needs for a prompt to be cached. */
  chatCaching(cacheKey: string): object {
    const { takesCacheKey, cachesOnRequest } = this.#provider;
    return this.accepted({
      ...(takesCacheKey && { prompt_cache_key: cacheKey }),
      ...(cachesOnRequest?.test(this.#model) && { cache_control: { type: 'ephemeral' } }),
    });
  }

  /** `fields` without those that the server has refused. */
  accepted<Given extends object>(fields: Given): Partial<Given> {
    return Object.fromEntries(Object.entries(fields).filter(([name]) => !this.#refused.has(name))) as Partial<Given>;
  }

  /** Returns whether the refusal has changed how the next request is made. */
  learn({ kind, message }: Fault, cap: number): boolean {
    if (kind !== 'rejected') return false;
    if (CAP_TOO_HIGH.test(message) && cap > LOWEST_MOST_OUTPUT) {
      const named = (message.match(/\d+/g) ?? []).map(Number).filter((n) => n >= LOWEST_MOST_OUTPUT && n < cap);
      this.mostOutput = named.length > 0 ? Math.max(...named) : Math.floor(cap / 2);
      return true;
    }
    if (this.capField === 'max_tokens' && /max_tokens.*max_completion_tokens/.test(message)) {
      this.capField = 'max_completion_tokens';
      return true;
    }
    const named = Object.entries(OPTIONAL).filter(([name, words]) => words.test(message) && !this.#refused.has(name));
    for (const [name] of named) this.#refused.add(name);
    return named.length > 0;
  }
}
