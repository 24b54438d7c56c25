const LONGEST_BODY = 65_000;

export type Block = string | false | undefined;

export function table(header: readonly string[], rows: readonly (readonly string[])[], most = 30): Block {
  if (rows.length === 0) return undefined;
  const lines = [header, header.map(() => ':--'), ...rows.slice(0, most)].map((cells) => `| ${cells.join(' | ')} |`);
  return lines.join('\n') + (rows.length > most ? `\n\nAnd ${rows.length - most} more.` : '');
}

export function list(items: readonly Block[], most = 30): Block {
  const shown = items.filter(Boolean);
  const more = shown.length > most ? [`And ${shown.length - most} more.`] : [];
  return shown.length > 0 && [...shown.slice(0, most), ...more].map((item) => `- ${item}`).join('\n');
}

/** `summary` is HTML, so it takes Goalkeeper's own words only. */
export function details(summary: string, ...blocks: Block[]): Block {
  const body = blocks.filter(Boolean).join('\n\n');
  return body !== '' && `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function titled(title: string, ...blocks: Block[]): Block {
  return blocks.some(Boolean) && [`**${title}**`, ...blocks].filter(Boolean).join('\n\n');
}

/** Joins whole blocks within GitHub's size limit. One that does not fit is left out, since a cut could open its markup. */
export function page(...blocks: Block[]): string {
  let body = '';
  for (const block of blocks) {
    if (!block) continue;
    const addition = body.length + block.length > LONGEST_BODY - 1000 ? '_A section was too long to show._' : block;
    body += `${body ? '\n\n' : ''}${addition}`;
  }
  return body;
}
