const UUID = '([\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12})';
/** The paths of GitHub's uploads: today's, that of 2023, and the older one, under which they are also served. */
const ATTACHMENT = new RegExp(
  `^/(?:user-attachments/assets/|[^/]+/[^/]+/assets/\\d+/|\\d+/\\d+-)${UUID}(?:\\.\\w+)?$`,
  'i',
);

/** The id of an upload, if the path has that shape. It says nothing of the host. */
export function attachmentId(url: string): string | undefined {
  return ATTACHMENT.exec(URL.parse(url)?.pathname ?? '')?.[1]?.toLowerCase();
}

/** What stands for an image in a text, so that a model can tell which one is meant. */
export function imageLabel(id: string | undefined): string {
  return id ? `[image ${id.slice(0, 8)}]` : '[image]';
}

/** Removes the image labels from a title, unless it has nothing else. */
export function withoutImageLabels(text: string): string {
  return text.replace(/ ?\[image(?: [\da-f]{8})?\]/g, '').trim() || text;
}

export interface ImageTag {
  url: string;
  /** The image's stated size is too small for a reader to see what it shows. */
  isTiny?: boolean;
}

const ATTRIBUTE = /(?<![\w-])([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g;
const SMALLEST_SIDE = 10;

/** Reads an `<img>` tag. As in a browser, the first of two attributes with one name counts. */
export function readImageTag(tag: string): ImageTag {
  const attributes = [...tag.matchAll(ATTRIBUTE)].map(([, name = '', ...values]) => ({
    name: name.toLowerCase(),
    value: values.join(''),
  }));
  const get = (wanted: string): string => attributes.find(({ name }) => name === wanted)?.value.trim() ?? '';
  return {
    url: get('src').replaceAll('&amp;', '&'),
    isTiny: ['width', 'height'].some((side) => Number.parseFloat(get(side)) < SMALLEST_SIDE),
  };
}
