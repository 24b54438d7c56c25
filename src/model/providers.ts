export type Api = 'chat' | 'responses' | 'messages';

/** What a provider's errors say. A gateway passes them on under its own address, so all are tried on every server. */
export type Wordings = Partial<Record<'quota' | 'policy' | 'overflow' | 'stale_reasoning' | 'auth', RegExp>>;

/** What differs between servers that speak the same API. */
export interface Provider {
  name: string;
  /** Matches the base URL's host and path. */
  address?: RegExp;
  /** What `api: auto` picks, by the model's name. The first match counts, and with none it is `chat`. */
  apis: readonly [RegExp, Api][];
  /** The provider needs a key, and does not take minutes to read a prompt. */
  isHosted: boolean;
  /** The provider's list of models can give prices or limits. */
  listsFacts: boolean;
  /** A price of zero in its list is meant. Gateways list that for a model that nobody has entered a price for. */
  hasFreeModels?: true;
  /** Where the provider tests a key, if its list of models is open to any. */
  keyPath?: string;
  /** The field that caps a reply in the Chat API. */
  capField: 'max_tokens' | 'max_completion_tokens';
  takesCacheKey: boolean;
  /** Models for which the account's own settings may pick a dearer service tier. */
  tiered?: RegExp;
  /** Models that cache nothing over the Chat API unless they are asked to. */
  cachesOnRequest?: RegExp;
  /** Tokens to reserve for reasoning that the cap leaves out. */
  uncappedReasoning: number;
  /** The provider may route a call to a dearer host, and is told to stay within this multiple of the listed price. */
  priceSpread?: number;
  /** What its regional endpoints charge, as a multiple of the built-in price. */
  regionalMarkup: number;
  errors: Wordings;
}

export const WORKSPACE_HEADER = 'anthropic-workspace-id';

const ANY = /^/;

const COMPATIBLE: Provider = {
  name: 'Other',
  apis: [],
  isHosted: false,
  listsFacts: true,
  // DeepSeek and Ollama ignore the newer field without a word, which would leave the output uncapped.
  capField: 'max_tokens',
  takesCacheKey: false,
  tiered: /^(?:openai[/.])?(?:gpt-|o)\d/i,
  uncappedReasoning: 0,
  regionalMarkup: 1,
  errors: {},
};

const LIKE_OPENAI: Partial<Provider> = {
  apis: [[ANY, 'responses']],
  isHosted: true,
  listsFacts: false,
  capField: 'max_completion_tokens',
  takesCacheKey: true,
  tiered: ANY,
};

const QUIRKS: (Partial<Provider> & { name: string })[] = [
  {
    name: 'OpenAI',
    address: /^(?:[\w-]+\.)?api\.openai\.com\//,
    ...LIKE_OPENAI,
    errors: {
      quota:
        /\b(?:insufficient_quota|credit_balance_exhausted|(?:organization|project)_(?:spend|usage)_limit_exceeded)/,
      policy: /\b(?:bio_policy|cyber_policy|\w+_policy_violation)\b|flagged as potentially violating/,
      overflow: /\bcontext_length_exceeded|exceeds the context window/,
      stale_reasoning: /\binvalid_encrypted_content|Item with id 'rs_\w*' not found/,
    },
  },
  {
    name: 'Azure',
    address: /^[^/]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com\//,
    ...LIKE_OPENAI,
    regionalMarkup: 1.1,
    errors: { policy: /\bcontent_filter\b/, stale_reasoning: /encrypted content.* could not be verified/i },
  },
  {
    name: 'Anthropic',
    address: /^api\.anthropic\.com\//,
    apis: [[ANY, 'messages']],
    isHosted: true,
    errors: {
      quota: /\bbilling_error|_spend_limit_reached|credit balance is too low|specified (?:\w+ )?API usage limits/,
      policy: /^refusal$|blocked by content filtering policy/m,
      overflow: /prompt is too long|exceed context limit|\bmodel_context_window_exceeded/,
      stale_reasoning: /Invalid .signature. in .thinking. block|thinking. blocks.* cannot be modified/,
      auth: new RegExp(WORKSPACE_HEADER),
    },
  },
  {
    name: 'OpenRouter',
    address: /^(?:\w+\.)?openrouter\.ai\//,
    isHosted: true,
    cachesOnRequest: /^~?anthropic\//,
    priceSpread: 2,
    hasFreeModels: true,
    keyPath: '/key',
    errors: {
      quota: /\bpayment_required|Key limit exceeded|free-models-per-day/,
      policy: /requires moderation.* flagged/,
      overflow: /maximum context length|maximum allowed input length/i,
    },
  },
  {
    name: 'Gemini',
    address: /^generativelanguage\.googleapis\.com\//,
    isHosted: true,
    listsFacts: false,
    errors: {
      // A limit for the minute has the same status and message, and passes.
      quota: /"quotaId":"\w*PerDay|, limit: 0\b/,
      policy: /\bPROHIBITED_CONTENT\b/,
      overflow: /exceeds the maximum number of tokens/,
      stale_reasoning: /(?:missing a|corrupted|invalid) thought.signature/i,
      auth: /API key not valid|pass a valid API key/,
    },
  },
  {
    name: 'DeepSeek',
    address: /^api\.deepseek\.com\//,
    isHosted: true,
    errors: { policy: /Content Exists Risk/, stale_reasoning: /reasoning_content.* must be passed back/ },
  },
  {
    name: 'Bedrock',
    address: /^bedrock-(?:runtime|mantle)\.[\w-]+\.(?:amazonaws\.com|api\.aws)\//,
    apis: [[/openai\.gpt-\d/, 'responses']],
    isHosted: true,
    listsFacts: false,
    capField: 'max_completion_tokens',
    tiered: /openai\.gpt-\d/,
    regionalMarkup: 1.1,
    errors: { quota: /ServiceQuotaExceeded|Too many tokens per day/, overflow: /input is too long/i },
  },
  {
    name: 'xAI',
    address: /^(?:[\w-]+\.)?api\.x\.ai\//,
    isHosted: true,
    uncappedReasoning: 32_000,
    errors: {
      quota: /used all available credits/,
      policy: /Content violates usage guidelines/,
      overflow: /maximum prompt length/,
      auth: /Incorrect API key/,
    },
  },
  { name: 'Together', errors: { overflow: /longer than the model's context length|max_new_tokens. must be <=/ } },
  { name: 'vLLM', errors: { overflow: /maximum model length|context length is only/ } },
  {
    name: 'Ollama',
    errors: { quota: /reached your \w+ usage limit/, overflow: /prompt too long|exceeds the context length/i },
  },
  { name: 'llama.cpp', errors: { overflow: /\bexceed_context_size_error|exceeds the available context size/ } },
];

export const PROVIDERS: readonly Provider[] = QUIRKS.map((quirks) => ({ ...COMPATIBLE, ...quirks }));

export function providerAt(url: string): Provider {
  const { hostname, pathname } = new URL(url);
  return PROVIDERS.find(({ address }) => address?.test(hostname + pathname)) ?? COMPATIBLE;
}

/** The address of the provider that makes a model, for the two whose names are sure. */
export function makerOf(model: string): string | undefined {
  if (/^claude-/i.test(model)) return 'https://api.anthropic.com/v1';
  return /^(?:gpt-|o)\d/i.test(model) ? 'https://api.openai.com/v1' : undefined;
}

/** OpenRouter takes these suffixes on any model, and lists none of them. */
export function withoutRouting(model: string): string {
  return model.replace(/:(?:nitro|floor|exacto|online)(?=:|$)/gi, '');
}

/** Several providers serve Anthropic's API under a path of that name. */
export function apiFor(url: string, model: string): Api {
  if (/\/anthropic(?:\/v1)?\/?$/.test(new URL(url).pathname)) return 'messages';
  return providerAt(url).apis.find(([models]) => models.test(model))?.[1] ?? 'chat';
}
