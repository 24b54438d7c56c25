import { readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

const styles = readFileSync(
  new URL('../../node_modules/github-markdown-css/github-markdown-light.css', import.meta.url),
  'utf8',
);

/** Close to how GitHub renders a comment: HTML allowed, line breaks kept, bare addresses linked. */
export const markdown = new MarkdownIt({ html: true, breaks: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });

export function threadPage(posts) {
  const boxes = posts.map(({ user, title, body }) => {
    const head = markdown.utils.escapeHtml([user.login, title].filter(Boolean).join(' · '));
    return `<section><header>${head}</header><article class="markdown-body">${markdown.render(body)}</article></section>`;
  });
  return `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Goalkeeper</title>
<style>${styles}
body { max-width: 760px; margin: auto; padding: 8px; font: 14px sans-serif }
section { border: 1px solid #d1d9e0; border-radius: 6px; margin-bottom: 16px }
header { background: #f6f8fa; border-bottom: 1px solid #d1d9e0; padding: 8px 16px; font-weight: 600 }
.markdown-body { padding: 16px; font-size: 14px }</style>${boxes.join('')}`;
}
