/** What git takes as a ref's name, or as the start of one. */
export const REF_PART = /^(?![/.-])(?!.*(?:\.\.|\/\/|\/\.|\.lock\/|@\{))[^\s~^:?*[\\]+$/;

/** `<prefix><id>-<slug>`. Letters of any script stay; everything that git might refuse goes. */
export function branchName(prefix: string, id: string, title: string): string {
  const words = title
    .toLowerCase()
    .normalize('NFKD')
    .replace(/(?<=[a-z])\p{M}+|['’]/gu, '')
    .normalize('NFC')
    .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu);
  const whole = words?.join('-') ?? '';
  const cut = Array.from(whole).slice(0, 40).join('');
  const slug = cut === whole ? cut : cut.replace(/-[^-]*$/, '');
  return `${prefix}${id}-${slug || 'goal'}`;
}
