// Stand-ins for providers, written from their docs, their SDKs and users' reports. None is a recording.
// `stream` reshapes the scripted reply, `faultIn` says why the provider would refuse a request, and `errors` are its
// answers to an overflow (of a window of 65,536 where it names one), a used-up quota, a policy and a rate limit.

const http = (status, body, headers) => ({ error: { status, body, headers } });
const delta = (fields) => ({ choices: [{ index: 0, delta: fields, finish_reason: null }] });
const ending = (finish_reason) => ({ events: [{ choices: [{ index: 0, delta: {}, finish_reason }] }] });
const replies = ({ body }) => body.messages.filter(({ role }) => role === 'assistant');
const unless = (isSo, fault) => (isSo ? undefined : fault);
const withUsage = (events, usage) => events.map((event) => (event.usage ? { ...event, usage } : event));
const plainUsage = ({ input, output }) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
});
const flat = (input, cached, output) => ({ input, cached, written: input, output });

/** A server that thinks aloud under `field`, and wants it back. */
function thinksIn(field, usageOf) {
  return {
    stream: (events, { usage }) => [
      delta({ [field]: 'Let me ' }),
      delta({ [field]: 'think.' }),
      ...withUsage(events, usageOf(usage)),
    ],
    faultIn: (request) =>
      unless(
        replies(request).every((reply) => reply[field] === 'Let me think.'),
        `${field} was not passed back`,
      ) ?? unless(request.body.max_tokens, 'only max_tokens caps a reply'),
  };
}

const openAIError = (status, code, message) =>
  http(status, { error: { message, type: 'invalid_request_error', code } });
const anthropicError = (status, type, message, more, headers) =>
  http(status, { type: 'error', error: { type, message, ...more } }, headers);
const googleError = (code, status, message, details) => http(code, [{ error: { code, message, status, details } }]);
const routerError = (code, message, metadata) => http(code, { error: { code, message, metadata } });
const googleQuota = (quotaId) => [
  { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
  { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '20s' },
];

export const OpenAI = {
  url: 'https://api.openai.com/v1',
  model: 'gpt-6.2-sol',
  path: '/responses',
  faultIn: ({ body }) => unless(body.service_tier === 'default', "the project's own tier would decide the price"),
  errors: {
    overflow: openAIError(400, 'context_length_exceeded', 'Your input exceeds the context window of this model.'),
    quota: openAIError(429, 'project_spend_limit_exceeded', 'Your project has reached its spend limit.'),
    policy: { events: [{ type: 'response.failed', response: { error: { code: 'bio_policy', message: 'Stopped.' } } }] },
    busy: openAIError(429, 'rate_limit_exceeded', 'Rate limit reached. Please try again in 20s.'),
  },
};

export const Azure = {
  url: 'https://team.openai.azure.com/openai/v1/',
  model: 'gpt-6.2-sol',
  path: '/responses',
  prices: { input: 2.2, cached: 0.11, written: 2.75, output: 11 },
  // Reasoning is sealed only on request, and only in the closing response.
  stream(events, _, { body }) {
    const items = events.flatMap(({ item }) => item ?? []);
    const unsealed = (item) => (item.type === 'reasoning' ? { ...item, encrypted_content: null } : item);
    const output = body.include?.includes('reasoning.encrypted_content') ? items : items.map(unsealed);
    return events.map((event) =>
      event.item ? { ...event, item: unsealed(event.item) } : { ...event, response: { ...event.response, output } },
    );
  },
  faultIn: (request) =>
    OpenAI.faultIn(request) ??
    unless(
      request.items.some(({ role }) => role === 'reasoning') === request.items.some(({ role }) => role === 'tool'),
      'the reasoning was lost',
    ),
  errors: {
    overflow: OpenAI.errors.overflow,
    quota: openAIError(429, 'insufficient_quota', 'You exceeded your current quota.'),
    policy: http(400, {
      error: {
        code: 'content_filter',
        message: 'The response was filtered due to the prompt triggering the content management policy.',
        innererror: { code: 'ResponsibleAIPolicyViolation' },
      },
    }),
    busy: http(429, { error: { code: '429', message: 'Token rate limit exceeded. Please retry after 20 seconds.' } }),
  },
};

const THINKING = [
  { type: 'thinking', thinking: 'Let me think.', signature: 'signed' },
  { type: 'redacted_thinking', data: 'hidden' },
];

export const Anthropic = {
  url: 'https://api.anthropic.com/v1',
  model: 'claude-sonnet-5-5',
  path: '/messages',
  window: 272_000,
  models: {
    data: [
      {
        id: 'claude-sonnet-5-5',
        max_input_tokens: 1_000_000,
        max_tokens: 128_000,
        capabilities: { image_input: { supported: true } },
      },
    ],
  },
  stream([start, ...rest]) {
    const piece = (fields) => ({ type: 'content_block_delta', index: 0, delta: fields });
    const nulls = { input_tokens: null, cache_read_input_tokens: null, cache_creation_input_tokens: null };
    return [
      start,
      { type: 'ping' },
      { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } },
      piece({ type: 'thinking_delta', thinking: 'Let me ' }),
      piece({ type: 'thinking_delta', thinking: 'think.' }),
      piece({ type: 'signature_delta', signature: 'signed' }),
      { type: 'content_block_stop', index: 0 },
      { type: 'content_block_start', index: 1, content_block: THINKING[1] },
      { type: 'content_block_stop', index: 1 },
      ...rest.map((event) => ({
        ...event,
        ...('index' in event && { index: event.index + 2 }),
        ...(event.usage && { usage: { ...nulls, ...event.usage } }),
      })),
    ];
  },
  faultIn(request) {
    const { body, headers } = request;
    const isUnaltered = ({ content }) => JSON.stringify(content.slice(0, 2)) === JSON.stringify(THINKING);
    return (
      unless(headers['anthropic-version'] === '2023-06-01', 'anthropic-version is required') ??
      unless(!(headers['x-api-key'] && headers.authorization), 'two credentials were sent') ??
      unless(replies(request).every(isUnaltered), 'thinking blocks cannot be modified') ??
      unless(body.messages.at(-1).role === 'user', 'prefill is not supported') ??
      unless(!/"text":"\s*"/.test(JSON.stringify(body.messages)), 'text blocks must not be blank') ??
      unless(body.service_tier === 'standard_only', 'priority capacity may be used')
    );
  },
  errors: {
    overflow: anthropicError(400, 'invalid_request_error', 'prompt is too long: 70000 tokens > 65536 maximum'),
    quota: anthropicError(400, 'invalid_request_error', 'You have reached your specified API usage limits.'),
    policy: {
      events: [
        { type: 'message_start', message: { usage: { input_tokens: 20, output_tokens: 1 } } },
        { type: 'message_delta', delta: { stop_reason: 'refusal', stop_details: { category: 'cyber' } }, usage: {} },
        { type: 'message_stop' },
      ],
    },
    busy: anthropicError(429, 'rate_limit_error', 'Slow down.', {}, { 'retry-after': '20' }),
  },
};

export const OpenRouter = {
  url: 'https://openrouter.ai/api/v1',
  model: 'anthropic/claude-next',
  path: '/chat/completions',
  prices: { input: 3, cached: 0.3, written: 3.75, output: 15 },
  window: 200_000,
  models: {
    data: [
      {
        id: 'anthropic/claude-next',
        context_length: 1_000_000,
        architecture: { input_modalities: ['text', 'image'] },
        top_provider: { context_length: 200_000, max_completion_tokens: 64_000 },
        pricing: {
          prompt: '0.000003',
          completion: '0.000015',
          input_cache_read: '0.0000003',
          input_cache_write: '0.00000375',
        },
      },
    ],
  },
  caches: ({ body }) => Boolean(body.cache_control),
  stream(events, { usage }) {
    const piece = (fields) => ({ type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0, ...fields });
    const charges = { cost: usage.cost, is_byok: false, cost_details: { upstream_inference_cost: null } };
    return [
      delta({ reasoning: 'Let me ', reasoning_details: [piece({ text: 'Let me ', signature: '' })] }),
      delta({ reasoning: 'think.', reasoning_details: [piece({ text: 'think.' })] }),
      delta({ reasoning: null, reasoning_details: [piece({ signature: 'signed' })] }),
      delta({ reasoning_details: [{ type: 'reasoning.encrypted', data: 'hidden', index: 1 }] }),
      ...withUsage(events, { ...events.at(-1).usage, ...charges }),
    ];
  },
  faultIn: (request) =>
    unless(
      replies(request).every(
        ({ reasoning_details: [whole, hidden, more] = [] }) =>
          whole?.text === 'Let me think.' && whole.signature === 'signed' && hidden?.data === 'hidden' && !more,
      ),
      'invalid signature in thinking block',
    ),
  errors: {
    overflow: routerError(400, 'Provider returned error', {
      provider_name: 'Anthropic',
      raw: JSON.stringify(Anthropic.errors.overflow.error.body),
    }),
    quota: routerError(402, 'Insufficient credits.'),
    policy: routerError(403, 'This model requires moderation. Your input was flagged for "violence".', {
      reasons: ['violence'],
    }),
    busy: http(200, { error: { code: 429, message: 'Rate-limited upstream. Please retry in 20s.' } }),
  },
};

export const Gemini = {
  url: 'https://generativelanguage.googleapis.com/v1beta/openai/',
  model: 'gemini-3.1-pro-preview',
  path: '/chat/completions',
  prices: flat(2, 0.2, 12),
  // Calls come whole and with no index, and thinking is counted only in the total.
  stream(_, { text, calls, usage, truncated }) {
    const extra_content = { google: { thought_signature: 'signed' } };
    const tool_calls = calls.map(({ id, ...call }) => ({ id, type: 'function', function: call, extra_content }));
    const choice = { index: 0, delta: { content: text, tool_calls }, finish_reason: truncated ? 'length' : 'stop' };
    const details = {
      completion_tokens: usage.output - usage.thinking,
      prompt_tokens_details: { cached_tokens: usage.cached },
    };
    return [{ choices: [choice], usage: { ...plainUsage(usage), ...details } }];
  },
  faultIn(request) {
    const known = ['model', 'messages', 'tools', 'stream', 'stream_options', 'max_tokens', 'reasoning_effort'];
    const calls = replies(request).flatMap(({ tool_calls = [] }) => tool_calls);
    return (
      unless(
        Object.keys(request.body).every((name) => known.includes(name)),
        'Unknown name: Cannot find field.',
      ) ??
      unless(
        calls.every((call) => call.extra_content?.google.thought_signature),
        'a call lacks its signature',
      )
    );
  },
  errors: {
    overflow: googleError(
      400,
      'INVALID_ARGUMENT',
      'The input token count (70000) exceeds the maximum number of tokens allowed (65536).',
    ),
    quota: googleError(
      429,
      'RESOURCE_EXHAUSTED',
      'You exceeded your current quota.',
      googleQuota('GenerateRequestsPerDayPerProjectPerModel'),
    ),
    policy: ending('content_filter: PROHIBITED_CONTENT'),
    busy: googleError(
      429,
      'RESOURCE_EXHAUSTED',
      'You exceeded your current quota.',
      googleQuota('GenerateRequestsPerMinutePerProjectPerModel'),
    ),
  },
};

export const DeepSeek = {
  url: 'https://api.deepseek.com',
  model: 'deepseek-v4-pro',
  path: '/chat/completions',
  /** Outside its peak hours. */
  prices: flat(0.66, 0.022, 1.98),
  ...thinksIn('reasoning_content', (usage) => ({
    ...plainUsage(usage),
    prompt_cache_hit_tokens: usage.cached,
    prompt_cache_miss_tokens: usage.input - usage.cached,
  })),
  errors: {
    overflow: openAIError(
      400,
      'invalid_request_error',
      "This model's maximum context length is 65536 tokens. However, you requested 70000 tokens.",
    ),
    quota: openAIError(402, 'invalid_request_error', 'Insufficient Balance'),
    policy: openAIError(400, 'invalid_request_error', 'Content Exists Risk'),
    busy: http(503, { error: { message: 'Service is too busy.' } }, { 'retry-after': '20' }),
  },
};

export const Bedrock = {
  url: 'https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1',
  model: 'us.openai.gpt-6.2-sol',
  path: '/responses',
  prices: Azure.prices,
  faultIn: OpenAI.faultIn,
  errors: {
    overflow: http(400, { message: 'Input is too long for requested model.' }),
    quota: http(429, { message: 'Too many tokens per day, please wait before trying again.' }),
    policy: {
      events: [
        { type: 'response.incomplete', response: { output: [], incomplete_details: { reason: 'content_filter' } } },
      ],
    },
    busy: http(429, { message: 'Too many tokens, please wait before trying again.' }, { 'retry-after': '20' }),
  },
};

export const xAI = {
  url: 'https://api.x.ai/v1',
  model: 'grok-next',
  path: '/chat/completions',
  prices: flat(2, 0.5, 6),
  window: 256_000,
  capOmitsThinking: true,
  models: {
    data: [
      {
        id: 'grok-next-0101',
        aliases: ['grok-next'],
        context_length: 256_000,
        prompt_text_token_price: 20_000,
        cached_prompt_text_token_price: 5000,
        completion_text_token_price: 60_000,
      },
    ],
  },
  ...thinksIn('reasoning_content', (usage) => ({
    ...plainUsage(usage),
    completion_tokens: usage.output - usage.thinking,
    completion_tokens_details: { reasoning_tokens: usage.thinking },
    prompt_tokens_details: { cached_tokens: usage.cached },
    cost_in_usd_ticks: Math.round(usage.cost * 1e10),
  })),
  errors: {
    overflow: http(400, {
      code: 'Client specified an invalid argument',
      error: "This model's maximum prompt length is 65536 but the request contains 70000 tokens.",
    }),
    quota: http(429, {
      code: 'Some resource has been exhausted',
      error: 'Your team has either used all available credits or reached its monthly spending limit.',
    }),
    policy: http(403, { code: 'The caller does not have permission', error: 'Content violates usage guidelines.' }),
    busy: http(429, { code: 'Some resource has been exhausted', error: 'Too many requests.' }, { 'retry-after': '20' }),
  },
};

const SELF_HOSTED = { path: '/chat/completions', prices: flat(0, 0, 0), caches: () => false };

/** It has no quota and no policy. */
export const vLLM = {
  ...SELF_HOSTED,
  url: 'http://localhost:8000/v1',
  model: 'house/coder',
  window: 40_960,
  models: { data: [{ id: 'house/coder', owned_by: 'vllm', max_model_len: 40_960 }] },
  stream: thinksIn('reasoning', (usage) => ({ ...plainUsage(usage), prompt_tokens_details: null })).stream,
  faultIn: (request) =>
    thinksIn('reasoning').faultIn(request) ?? unless(request.tokens + request.cap <= 40_960, 'max_tokens is too large'),
  errors: {
    overflow: http(400, {
      object: 'error',
      type: 'BadRequestError',
      code: 400,
      message: 'The decoder prompt (length 70000) is longer than the maximum model length of 32768.',
    }),
    busy: http(503, { error: { message: 'The queue is full.', code: 503 } }, { 'retry-after': '20' }),
  },
};

/** It has no policy, and only its cloud models have a quota. */
export const Ollama = {
  ...SELF_HOSTED,
  url: 'http://localhost:11434/v1',
  model: 'house-coder',
  models: { data: [{ id: 'house-coder:latest', owned_by: 'library' }] },
  ...thinksIn('reasoning', plainUsage),
  errors: {
    overflow: http(400, { error: 'prompt too long; exceeded max context length by 4464 tokens' }),
    quota: http(429, { error: "you've reached your weekly usage limit, please wait or upgrade to continue" }),
    busy: http(503, { error: { message: 'server busy, please try again.' } }, { 'retry-after': '20' }),
  },
};
