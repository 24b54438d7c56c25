const OPENER = '(?:On|Am|Le|El|在) ';
/** A mail program gives a year, a time or an address, which "On Slack, someone wrote:" lacks. */
const DATED = '(?=[^\\n]{0,200}(?:\\d{4}|\\d:\\d\\d|\\d/\\d\\d?/\\d|\\w@\\w))';
const WROTE = '(?:wrote|schrieb[^\\n]{0,200}|a écrit ?|escribió|[写寫]道) ?[:：]';
const ATTRIBUTION = `(?:> ?)?${OPENER}${DATED}[^\\n]{0,200}(?:\\n(?!${OPENER})[^\\n]{0,200})?${WROTE} *(?=\\n+>)`;
const DEVICE = 'Sent from my \\w+$';
const ABOVE_QUOTATION = new RegExp(`^(?:${ATTRIBUTION}|${DEVICE})`, 'gim');
const OWN_LINE = new RegExp(`^(?! *>|${DEVICE}).*\\S`, 'gim');

/** What follows one of these is a signature or an earlier mail, with no marks of quotation. */
export const MAIL_SEPARATOR = /^(?:-{2,} ?Original Message|_{10,}\nFrom: |-- $)/im;

/** Drops the quoted mail that ends a reply. A quotation that the author's own words follow is part of what they say. */
export function withoutQuotedMail(text: string): string {
  const lastOwnLine = [...text.matchAll(OWN_LINE)].at(-1)?.index ?? 0;
  const tail = [...text.matchAll(ABOVE_QUOTATION)].find(({ index, 0: line }) => index + line.length > lastOwnLine);
  return text.slice(0, tail?.index);
}
