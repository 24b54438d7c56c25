import * as z from 'zod';
import { imageLabel } from '../../../lib/text/attachments.ts';
import { UNFIT } from './image-file.ts';

const MOST_IMAGES = 10;
const LARGEST_TOTAL = 8 * 1024 * 1024;
/** Images that are left out are recorded too, and must not fill the state. */
export const MOST_RECORDED = 100;

/** Why an image of the thread reaches no model. */
export const LEFT_OUT = {
  ...UNFIT,
  elsewhere: 'not attached on GitHub',
  hidden: 'shown too small for a reader to see',
  unavailable: 'not available from GitHub',
  limit: `past the limit of ${MOST_IMAGES} images and 8 MB`,
};
export type ImageRefusal = keyof typeof LEFT_OUT;

const origin = { id: z.string().regex(/^[\w-]+$/), by: z.string() };
/** A kept image's bytes are a blob of the state's commit. */
export const threadImageSchema = z.union([
  z.object({ ...origin, blob: z.string().regex(/^[\da-f]+$/), bytes: z.number() }),
  z.object({ ...origin, leftOut: z.enum(Object.keys(LEFT_OUT) as ImageRefusal[]) }),
]);
export type ThreadImage = z.infer<typeof threadImageSchema>;
type KeptImage = Extract<ThreadImage, { blob: string }>;

export function isKept(image: ThreadImage): image is KeptImage {
  return 'blob' in image;
}

export function leftOut({ id, by }: Pick<ThreadImage, 'id' | 'by'>, why: ImageRefusal): ThreadImage {
  return { id, by, leftOut: why };
}

export function hasSpace(images: readonly ThreadImage[], bytes: number): boolean {
  const kept = images.filter(isKept);
  return kept.length < MOST_IMAGES && kept.reduce((sum, image) => sum + image.bytes, bytes) <= LARGEST_TOTAL;
}

/** Newer images come first, and push older ones past the limits. */
export function mergeImages(
  newer: readonly ThreadImage[] = [],
  older: readonly ThreadImage[] = [],
): ThreadImage[] | undefined {
  const merged: ThreadImage[] = [];
  for (const copies of Map.groupBy([...newer, ...older], ({ id }) => id).values()) {
    const image = copies.find(isKept) ?? copies[0];
    if (image) merged.push(isKept(image) && !hasSpace(merged, image.bytes) ? leftOut(image, 'limit') : image);
  }
  const recorded = [...merged.filter(isKept), ...merged.filter((image) => !isKept(image))].slice(0, MOST_RECORDED);
  return recorded.length > 0 ? recorded : undefined;
}

/** An edit replaces the goal's text and its background, so it keeps only the images of later comments and reviews. */
export function imagesAfter(
  goal: { images?: ThreadImage[]; steering: { text: string }[]; requests: { text: string }[] },
  message: { order: { kind: string }; images?: ThreadImage[] },
): ThreadImage[] | undefined {
  const isStillNamed = ({ id }: ThreadImage): boolean =>
    [...goal.steering, ...goal.requests].some(({ text }) => text.includes(imageLabel(id)));
  return mergeImages(message.images, message.order.kind === 'edit' ? goal.images?.filter(isStillNamed) : goal.images);
}
