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
    ...[json, inJson(json), json.replaceAll('/', '\\/'), unicode(/[^ -~]/g), unicode(/[<>&]/g)],
    ...[value.replace(/[\\']/g, '\\$&'), value.replaceAll('\\', '\\\\')],
    ...[value.replaceAll("'", "'\\''"), value.replace(/[^\w./:=@%+-]/g, '\\$&')],
    ...[url, url.replaceAll('%2F', '/'), new URLSearchParams({ v: value }).toString().slice(2)],
    ...[markup, markup.replaceAll('"', '&quot;')],
    ...[hex, hex.toUpperCase()],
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
