import { Halt, messageOf } from '../lib/errors/errors.ts';
import { clip } from '../lib/text/clip.ts';
import { type Fields, fieldsOf, parseJson, textOf } from './lenient.ts';
import { PROVIDERS, WORKSPACE_HEADER, type Wordings } from './providers.ts';

/** How often a call is tried before the server is given up on. */
export const ATTEMPTS = 8;

/** The server's own report of an error. One that came inside a 200 has no status. */
export class ServerError extends Error {
  readonly status: number | undefined;
  readonly body: unknown;
  readonly headers: Headers | undefined;

  constructor(status: number | undefined, body: unknown, headers?: Headers) {
    super('The model server reported an error.');
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export interface Fault {
  kind: keyof Wordings | 'unknown_model' | 'no_images' | 'rejected' | 'transient';
  /** The server may have done the work, though it sent no output. */
  mayBeBilled: boolean;
  message: string;
  status?: number;
  /** The provider's name for the error. */
  code?: string;
  waitMs?: number;
  /** The context size that the server named. */
  window?: number;
}

const LONGEST_MESSAGE = 2000;
const NO_IMAGES =
  /(?:not|n't|that) support (?:image|vision|multi-?modal)|image\w*(?: inputs?)? (?:is|are) (?:not|only) supported|not a multi-?modal model|unknown variant .image_url/i;
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|.*CERT.*)$/;
const WINDOW =
  /(?:(?:context|prompt|input|model) (?:length|window) (?:is only |is |of |\()|(?:tokens|\+ \d+) > |tokens allowed \(|must be <= )(\d[\d,]{3,})/i;
/** The status that an error inside a 200 would have had. */
const IMPLIED_STATUS: readonly [RegExp, number][] = [
  [/rate.?limit|slow_down|too.many.requests|throttl|resource.exhausted/i, 429],
  [/overloaded|service.unavailable|at capacity|no.capacity|high demand/i, 503],
  [/^authentication(?:_error)?$/m, 401],
  [/^invalid_|^(?:unsupported_|empty_)?image_/m, 400],
];

export function classify(error: unknown): Fault {
  if (!(error instanceof ServerError)) {
    const cause = rootCause(error);
    return {
      kind: 'transient',
      mayBeBilled: !NEVER_SENT.test(`${cause.code}`),
      message: messageOf(cause) || `${cause.code}`,
    };
  }
  const layers = layersOf(error.body);
  const said = layers.map(({ message, detail }) => textOf(message) || (detail ? JSON.stringify(detail) : ''));
  const message = clip([...new Set(said.filter(Boolean))].join(': '), LONGEST_MESSAGE);
  const codes = layers
    .flatMap(({ code, type, status, details, metadata }) => [
      fieldsOf(details).error_code,
      code,
      fieldsOf(metadata).error_type,
      type,
      status,
    ])
    .filter((code): code is string => typeof code === 'string' && /^[\w.-]{1,60}$/.test(code) && code !== 'error');
  const details = layers.map((layer) => clip(JSON.stringify(layer.details ?? ''), 4000));
  const words = [...codes, message, ...details].join('\n');
  // OpenRouter and vLLM put the status in the body of a 200.
  const stated = layers.map(({ code }) => Number(code)).find((code) => code >= 400 && code < 600);
  const status = error.status ?? IMPLIED_STATUS.find(([pattern]) => pattern.test(words))?.[1] ?? stated;
  const kind = kindOf(status, words);
  const window = Number(layers[0]?.n_ctx ?? WINDOW.exec(message)?.[1]?.replaceAll(',', ''));
  return {
    kind,
    mayBeBilled: kind === 'transient' && (status === undefined || (status >= 500 && status !== 503 && status !== 529)),
    message: message || codes[0] || `The answer had the status ${status ?? 200} and no message.`,
    status,
    code: codes[0],
    waitMs: waitAskedFor(error.headers, words),
    window: Number.isSafeInteger(window) && window >= 1000 ? window : undefined,
  };
}

/** Why the goal stops, for a fault that trying again will not fix. */
export function haltFor(
  { kind, message, code }: Fault,
  { url, credentials }: { url: string; credentials: { name: string; isEmpty: boolean } },
  model: string,
  attempt: number,
): Halt {
  const server = `\`${new URL(url).host}\``;
  const named = code ? ` with \`${code}\`` : '';
  switch (kind) {
    case 'quota':
      return new Halt('quota', `${server} refused the request${named}.`, message);
    case 'policy':
      return new Halt('policy_violation', `${server} stopped it${named}.`, message);
    case 'auth': {
      const detail = message.includes(WORKSPACE_HEADER)
        ? 'wants the id of a workspace that this key may use. Set `workspace-id` or `ANTHROPIC_WORKSPACE_ID`'
        : credentials.isEmpty
          ? `wants a key, and ${credentials.name} is empty`
          : `refused the key in ${credentials.name}`;
      return new Halt('model_auth', `${server} ${detail}.`, message);
    }
    case 'unknown_model':
      return new Halt('model_unknown', `${server} does not serve the model \`${model}\` at this address.`, message);
    case 'transient':
      return new Halt('model_unavailable', `${server} failed on attempt ${attempt}.`, message);
    default:
      return new Halt('model_rejected', `${server} refused the request.`, message);
  }
}

/** The error, and the one that a router says it got from the provider behind it. */
function layersOf(body: unknown): Fields[] {
  const outer = unwrapError(body);
  const { raw } = fieldsOf(outer.metadata);
  return raw ? [outer, unwrapError(parseJson(textOf(raw)) ?? raw)] : [outer];
}

/** Gemini wraps an error in an array, xAI and Ollama make it a string, and Bedrock has no `error` around it. */
function unwrapError(body: unknown): Fields {
  if (typeof body === 'string') return { message: body };
  const fields = fieldsOf(Array.isArray(body) ? body[0] : body);
  if (typeof fields.error === 'string') return { message: fields.error, ...fields };
  return fields.error ? fieldsOf(fields.error) : fields;
}

function kindOf(status: number | undefined, words: string): Fault['kind'] {
  const says = (kind: keyof Wordings): boolean => PROVIDERS.some(({ errors }) => errors[kind]?.test(words));
  if (status === 402 || says('quota')) return 'quota';
  if (says('policy')) return 'policy';
  if (status === 413 || says('overflow')) return 'overflow';
  if (NO_IMAGES.test(words)) return 'no_images';
  if (says('stale_reasoning')) return 'stale_reasoning';
  if (status === 404 || /^model_not_found$|not a valid model|model not exist|model identifier is invalid/im.test(words))
    return 'unknown_model';
  if (status === 401 || status === 403 || says('auth')) return 'auth';
  return status === undefined || status >= 500 || [408, 409, 429].includes(status) ? 'transient' : 'rejected';
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Inside a 200 the headers have already gone, so the wait is in the message: `try again in 1m30s`. */
function waitAskedFor(headers: Headers | undefined, words: string): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const phrase = /(?:(?:try again|retry) (?:in|after) |"retryDelay":")((?:[\d.]+ ?[a-z]+ ?)+)/i.exec(words)?.[1] ?? '';
  const written = [...phrase.matchAll(/([\d.]+) ?(?:(ms|milli)|([smh]))/g)].reduce(
    (sum, [, amount, , unit = 'ms']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0),
    0,
  );
  const waits = [Number(headers?.get('retry-after-ms')), Number(after) * 1000, Date.parse(after) - Date.now(), written];
  return waits.find((wait) => wait > 0);
}

function rootCause(error: unknown): Error & { code?: string } {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : (error as Error);
}
