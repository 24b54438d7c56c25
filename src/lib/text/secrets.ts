export const MASK = '***';

/** Masking a short value or a plain word, such as `true` or `production`, would blank out ordinary text. */
const TOO_PLAIN = /^(?:.{0,7}|[a-z]{8,12})$/;

/** The secrets that this run knows, in the spellings that they tend to leak in. */
export class Secrets {
  #values: string[] = [];

  constructor(secrets: readonly (string | undefined)[]) {
    for (const secret of secrets) this.add(secret);
  }

  /** The longest first, so that none is masked only in part. */
  get values(): readonly string[] {
    return this.#values;
  }

  /** Adds a secret, also during the run, and returns the spellings that are new. */
  add(secret = ''): string[] {
    const spellings = secret
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter((line) => !TOO_PLAIN.test(line))
      .flatMap((line) => spellingsOf(line.toWellFormed()));
    const added = [...new Set(spellings)].filter((spelling) => !this.#values.includes(spelling));
    this.#values = [...this.#values, ...added].sort((a, b) => b.length - a.length);
    return added;
  }

  mask(text: string): string {
    return this.values.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  /** The secrets that occur in `text`. */
  within(text: string): Secrets {
    const some = new Secrets([]);
    some.#values = this.#values.filter((value) => text.includes(value));
    return some;
  }

  /** A copy with every string masked. It has to come before cutting or escaping, which would change a secret's spelling. */
  masked<Value extends object>(value: Value): Value {
    return JSON.parse(this.maskedJson(value)) as Value;
  }

  /** JSON with every string masked. Masking the finished JSON would miss a secret that needs escaping. */
  maskedJson(value: unknown): string {
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'string' ? this.mask(item) : item));
  }
}

/** The credentials that a script spells out, as a workflow's `${{ secrets.NAME }}` leaves them in an input. */
export function credentialsIn(script: string): string[] {
  const given =
    /(?:(?:token|password|secret|[_-]key)["']?[=: ]+|bearer )["']?([^\s"'$`;&|]+)|:\/\/[^\s/:@]*:([^\s/@$]+)@/gi;
  return [...script.matchAll(given)].flatMap(
    ([, named, inUrl]) => inUrl ?? (named && /^(?![-./~]|.*\/.*\.\w{1,4}$).*\d/.test(named) ? named : []),
  );
}

/** Blanks out what a scanner may take for a key, though this run does not know it as one. */
export function maskKeyLike(text: string): string {
  return text.replace(/[\w+=-]{20,}|-----BEGIN [A-Z ]*KEY/g, (word) =>
    /\d|^-----B|^[a-z]{2,6}_[a-zA-Z]{30}/.test(word) ? MASK : word,
  );
}

/** `base64` and mail break their lines here. */
const BASE64_LINE = /.{16,76}/g;

/** The ways in which programs usually print a value. */
export function spellingsOf(value: string): string[] {
  const json = inJson(value);
  const url = encodeURIComponent(value);
  const hex = Buffer.from(value).toString('hex');
  const base64 = [0, 1, 2].map((offset) => inBase64(value, offset));
  const markup = value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const unicode = (signs: RegExp): string =>
    json.replace(signs, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [
    value,
    // As JavaScript, a log of JSON, PHP, Python and Go write it.
    json,
    inJson(json),
    json.replaceAll('/', '\\/'),
    unicode(/[^ -~]/g),
    unicode(/[<>&]/g),
    value.replace(/[\\']/g, '\\$&'),
    value.replaceAll('\\', '\\\\'),
    value.replaceAll("'", "'\\''"),
    value.replace(/[^\w./:=@%+-]/g, '\\$&'),
    url,
    url.replaceAll('%2F', '/'),
    new URLSearchParams({ v: value }).toString().slice(2),
    markup,
    markup.replaceAll('"', '&quot;'),
    hex,
    hex.toUpperCase(),
    ...base64.flatMap((text) => [text, text.replaceAll('+', '-').replaceAll('/', '_')]),
    ...(base64[0]?.match(BASE64_LINE) ?? []),
  ];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The characters that depend on the value alone, when `offset` other bytes of its group come first. */
function inBase64(value: string, offset: number): string {
  const bytes = Buffer.from(' '.repeat(offset) + value);
  return bytes.toString('base64').slice(Math.ceil((offset * 8) / 6), Math.floor((bytes.length * 8) / 6));
}
