import { hash } from 'node:crypto';
import type { Octokit } from '@octokit/rest';
import { LARGEST_IMAGE, readImage } from '../../../goal/state/images/image-file.ts';
import {
  hasSpace,
  type ImageRefusal,
  leftOut,
  MOST_RECORDED,
  type ThreadImage,
} from '../../../goal/state/images/thread-images.ts';
import { BodyTooLarge, fetchWithin, withLargestBody } from '../../../lib/net/fetch.ts';
import { attachmentId, type ImageTag, readImageTag } from '../../../lib/text/attachments.ts';
import { visibleImages } from '../../../lib/text/markdown.ts';
import { ApiSection, type Connection } from './client.ts';
import type { Account } from './threads.ts';

const IMAGE_HOSTS = ['private-user-images', 'user-images'].map((name) => `https://${name}.githubusercontent.com`);
const MOST_DOWNLOADS = 20;
const DEADLINE_MS = 60_000;

/** Where something was written. A description's `id` is the number of its thread. */
export interface Source {
  kind: 'description' | 'comment' | 'review' | 'line comment';
  id: number;
  thread: number;
}

/** An image that a reader of a post sees. */
export interface Attachment extends ImageTag {
  by: string;
  source: Source;
}

/** The caller has decided that the post's text may be read, and the same then holds for its images. */
export function attachmentsOf(source: Source, { body, user }: { body?: string | null; user: Account }): Attachment[] {
  const images = visibleImages(body ?? '', source.kind !== 'description');
  return images.map((image) => ({ ...image, by: user?.login ?? 'ghost', source }));
}

/** Downloads what people have uploaded to GitHub. No address on another host is used, and no download carries the token. */
export class Attachments extends ApiSection {
  /** The API's own origin is where an Enterprise Server keeps uploads. */
  readonly #servers: string[];
  readonly #sites: string[];

  constructor(octokit: Octokit, connection: Connection) {
    super(octokit, connection);
    const { origin } = new URL(connection.apiUrl);
    this.#servers = [...IMAGE_HOSTS, origin];
    this.#sites = [...this.#servers, origin.replace('//api.', '//')];
  }

  /**
   * Downloads attachments in order, up to the limits. `keep` stores an image and returns its blob. A failed download is
   * left out.
   */
  async download(attachments: readonly Attachment[], keep: (bytes: Buffer) => Promise<string>): Promise<ThreadImage[]> {
    const signal = AbortSignal.timeout(DEADLINE_MS);
    const rendered = new Map<Source, Promise<string[]>>();
    const images: ThreadImage[] = [];
    let downloads = 0;
    const bytesOf = async (id: string, { source }: Attachment): Promise<Buffer | ImageRefusal> => {
      if (!hasSpace(images, 0) || ++downloads > MOST_DOWNLOADS) return 'limit';
      if (!rendered.has(source)) rendered.set(source, this.#addressesIn(source, signal));
      const address = (await rendered.get(source))?.find((url) => attachmentId(url) === id);
      if (!address) return 'unavailable';
      const bytes = await fetchImage(address, signal).catch(() => fetchImage(address, signal));
      const file = typeof bytes === 'string' ? bytes : readImage(bytes);
      return typeof file === 'string' ? file : hasSpace(images, bytes.length) ? bytes : 'limit';
    };
    for (const attachment of attachments) {
      const { url, by, isTiny } = attachment;
      const upload = isOn(this.#sites, url) ? attachmentId(url) : undefined;
      const id = upload ?? hash('sha1', url);
      if (images.length === MOST_RECORDED || images.some((image) => image.id === id)) continue;
      const refusal = upload ? isTiny && 'hidden' : 'elsewhere';
      const bytes = refusal || (await bytesOf(id, attachment).catch((): ImageRefusal => 'unavailable'));
      images.push(
        typeof bytes === 'string'
          ? leftOut({ id, by }, bytes)
          : { id, by, blob: await keep(bytes), bytes: bytes.length },
      );
    }
    return images;
  }

  /** A post as GitHub renders it has addresses that are signed for a few minutes, in a private repository too. */
  async #addressesIn({ kind, id, thread }: Source, signal: AbortSignal): Promise<string[]> {
    const { issues, pulls } = this.octokit;
    const query = { ...this.repo, headers: { accept: 'application/vnd.github.full+json' }, request: { signal } };
    const { data } = await {
      description: () => issues.get({ ...query, issue_number: id }),
      comment: () => issues.getComment({ ...query, comment_id: id }),
      review: () => pulls.getReview({ ...query, pull_number: thread, review_id: id }),
      'line comment': () => pulls.getReviewComment({ ...query, comment_id: id }),
    }[kind]();
    const tags = data.body_html?.match(/<img\s(?:"[^"]*"|[^<>"])*>/g) ?? [];
    return tags.map((tag) => readImageTag(tag).url).filter((url) => isOn(this.#servers, url));
  }
}

function isOn(origins: readonly string[], url: string): boolean {
  return origins.includes(URL.parse(url)?.origin ?? '');
}

/** Throws for a failure that is worth a retry. */
async function fetchImage(url: string, signal: AbortSignal): Promise<Buffer | ImageRefusal> {
  try {
    const response = await withLargestBody(fetchWithin(DEADLINE_MS / 4), LARGEST_IMAGE)(url, { signal });
    if (response.ok) return Buffer.from(await response.arrayBuffer());
    await response.body?.cancel();
    throw new Error(`HTTP ${response.status}`);
  } catch (error) {
    if (error instanceof BodyTooLarge) return 'size';
    throw error;
  }
}
