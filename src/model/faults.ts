import OpenAI from 'openai';
import { Halt, messageOf } from '../errors/errors.ts';

/** How often a call is tried before the server is given up on. */
export const ATTEMPTS = 8;

export interface Fault {
  kind:
    | 'quota'
    | 'auth'
    | 'unknown_model'
    | 'policy'
    | 'overflow'
    | 'stale_reasoning'
    | 'cap_field'
    | 'no_images'
    | 'rejected'
    | 'transient';
  /** The server may have done the work, so the call is charged at its worst case. */
  mayBeBilled: boolean;
  message: string;
  waitMs?: number;
  /** The context size that the server named. */
  window?: number;
}

interface ErrorBody {
  message?: string;
  code?: string | number;
  type?: string;
  status?: string;
  n_ctx?: number;
}

const QUOTA =
  /^(?:insufficient_quota|credit_balance_exhausted|(?:organization|project)_(?:spend|usage)_limit_exceeded)$/;
const NO_IMAGES =
  /(?:not|n't|that) support (?:image|vision|multi-?modal)|image\w*(?: inputs?)? (?:is|are) (?:not|only) supported|not a multi-?modal model|unknown variant .image_url/i;
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|.*CERT.*)$/;

export function classify(error: unknown): Fault {
  if (!(error instanceof OpenAI.APIError) || error instanceof OpenAI.APIConnectionError) {
    const cause = rootCause(error);
    return {
      kind: 'transient',
      mayBeBilled: !NEVER_SENT.test(`${cause.code}`),
      message: messageOf(cause) || `${cause.code}`,
    };
  }
  // Gemini wraps its errors in an array.
  const body = ((Array.isArray(error.error) ? error.error[0]?.error : error.error) ?? {}) as ErrorBody;
  const message = typeof body.message === 'string' ? body.message : error.message;
  // OpenRouter puts the status in the body of a 200.
  const status: number | undefined = error.status ?? (typeof body.code === 'number' ? body.code : undefined);
  const window = body.n_ctx ?? Number(/(?:context (?:length|window) (?:is|of)|tokens >) (\d+)/i.exec(message)?.[1]);
  return {
    kind: kindOf(status, [`${body.code}`, `${body.type}`], message),
    mayBeBilled: error.status === undefined || (error.status >= 500 && error.status !== 503 && error.status !== 529),
    message,
    waitMs: waitAskedFor(error.headers),
    window: window || undefined,
  };
}

/** Why the goal stops, for a fault that trying again will not fix. */
export function haltFor(
  { kind, message }: Fault,
  { url, hasKey }: { url: string; hasKey: boolean },
  model: string,
  attempt: number,
): Halt {
  const server = `\`${new URL(url).host}\``;
  switch (kind) {
    case 'quota':
      return new Halt('quota', '', message);
    case 'policy':
      return new Halt('policy_violation', '', message);
    case 'auth':
      return new Halt(
        'model_auth',
        hasKey ? `${server} refused the key in \`api-key\`.` : `${server} wants a key, and \`api-key\` is empty.`,
        message,
      );
    case 'unknown_model':
      return new Halt('model_unknown', `${server} does not serve the model \`${model}\` at this address.`, message);
    case 'transient':
      return new Halt('model_unavailable', `${server} failed on attempt ${attempt}.`, message);
    default:
      return new Halt('model_rejected', `${server} refused the request.`, message);
  }
}

/** Codes first. Where compatible servers have none, their wording is all there is. */
function kindOf(status: number | undefined, codes: string[], message: string): Fault['kind'] {
  const has = (pattern: RegExp): boolean => codes.some((code) => pattern.test(code));
  if (status === 402 || has(QUOTA) || /credit balance is too low/i.test(message)) return 'quota';
  if (has(/^misalignment_policy_violation$/)) return 'policy';
  if (status === 413 || has(/^(?:context_length_exceeded|exceed_context_size_error)$/)) return 'overflow';
  if (/maximum context length|prompt is too long|exceeds the maximum number of tokens/i.test(message))
    return 'overflow';
  if (NO_IMAGES.test(message)) return 'no_images';
  if (has(/^invalid_encrypted_content$/)) return 'stale_reasoning';
  if (status === 404 || has(/^model_not_found$/) || /not a valid model|model not exist/i.test(message))
    return 'unknown_model';
  if (status === 401 || status === 403 || /API key not valid/i.test(message)) return 'auth';
  if (status === 400 && /max_tokens.*max_completion_tokens/.test(message)) return 'cap_field';
  if (status === undefined) return has(/^invalid_(?:request_error|prompt)$/) ? 'rejected' : 'transient';
  return status >= 500 || [408, 409, 429].includes(status) ? 'transient' : 'rejected';
}

function waitAskedFor(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  return Number(headers?.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now() || undefined;
}

function rootCause(error: unknown): Error & { code?: string } {
  return error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : (error as Error);
}
