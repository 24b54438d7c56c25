import { randomUUID } from 'node:crypto';
import MarkdownIt from 'markdown-it';
import { serve } from '../http.js';
import { Refusal } from './rest.js';

const markdown = new MarkdownIt({ html: true });
const SIGNATURE = 'jwt=made-up&v=1';

/** Uploads bytes as a person does by pasting them, and returns the address that GitHub writes into the text. */
export function upload(hub, bytes) {
  const id = randomUUID();
  hub.uploads ??= new Map();
  hub.uploads.set(id, bytes);
  return `${hub.server.url}/user-attachments/assets/${id}`;
}

function postIn(list, parameter) {
  return {
    run: (hub, query) => {
      const post = hub[list].find(({ id }) => id === +query[parameter]);
      if (!post) throw new Refusal(404, 'Not Found');
      return post;
    },
  };
}

export const postHandlers = {
  'issues/get-comment': postIn('comments', 'comment_id'),
  'pulls/get-review': postIn('reviews', 'review_id'),
  'pulls/get-review-comment': postIn('lineComments', 'comment_id'),
};

/** The post with its `body_html`, in which each upload has a signed address. */
export function withHtml(hub, post) {
  const body_html = markdown.render(post.body ?? '').replace(/<img\s[^>]*?src=["']?([^"'\s>]+)[^>]*>/gi, (_, url) => {
    const signed = url.replace(/\/user-attachments\/assets\/(.+)/, `/101/7-$1.png?${SIGNATURE}`);
    return `<img src="${(hub.rewriteImage?.(signed) ?? signed).replaceAll('&', '&amp;')}" alt="Image">`;
  });
  return { ...post, body_html };
}

/** Answers a request for an upload, if it is one. As in a private repository, only a signed address works. */
export async function serveUpload(hub, { url, headers }, response) {
  const [, id] = /^\/(?:101\/7-|user-attachments\/assets\/)([\w-]+)/.exec(url.pathname) ?? [];
  if (!id) return false;
  const record = { name: 'upload', isWrite: false, id, token: headers.authorization };
  hub.requests.push(record);
  const body = url.search === `?${SIGNATURE}` ? hub.uploads?.get(id) : undefined;
  await serve(response, await hub.interfere(record), () => (body ? { body } : { status: 404 }));
  return true;
}
