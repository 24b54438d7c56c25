import { collect } from '../rules.ts';
import type { Language } from './language.ts';
import type { Node } from './tree.ts';

export interface ParsedFile {
  language: Language;
  root: Node;
  /** The text that was parsed. It has the offsets of the source. */
  text: string;
}

const MAX_FILE_LENGTH = 500_000;

/** `undefined` for a language with no parser, and for a file that is huge or does not parse. */
export async function parseFile(path: string, source: string): Promise<ParsedFile | undefined> {
  const rules = collect(({ mutation }) => mutation).find(({ paths }) => paths.test(path));
  if (!rules || source.length > MAX_FILE_LENGTH) return undefined;
  const { language } = await rules.load();
  // Not every grammar knows a BOM or a CR. The stand-ins have the same length, so offsets hold.
  const text = source
    .replace(/^\uFEFF/, '\n')
    .replaceAll('\r\n', ' \n')
    .replaceAll('\\ \n', '\\\n ');
  const root = language.parse(text, path);
  return root && { language, root, text };
}
