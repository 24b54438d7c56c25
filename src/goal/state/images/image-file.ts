import { imageDimensionsFromData } from 'image-dimensions';
import type { Image } from '../../../model/images.ts';

/** The strictest provider's limits: Anthropic allows 5 MB of base64, and 8,000 pixels a side. */
export const LARGEST_IMAGE = 3.5 * 1024 * 1024;
const LONGEST_SIDE = 8000;

/** Why bytes cannot go to a model as an image. */
export const UNFIT = {
  format: 'not a PNG, JPEG, GIF or WebP image',
  size: 'over 3.5 MB, or over 8,000 pixels a side',
};

interface ImageFile {
  image: Image;
  width: number;
  height: number;
}

/** The format is read from the bytes, and never from a name or a declared type. */
export function readImage(bytes: Buffer): ImageFile | keyof typeof UNFIT {
  const { type, width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  if (!type || type === 'avif' || type === 'heic' || width * height === 0) return 'format';
  if (bytes.length > LARGEST_IMAGE || Math.max(width, height) > LONGEST_SIDE) return 'size';
  return { image: { mediaType: `image/${type}`, base64: bytes.toString('base64') }, width, height };
}

export function describeImage({ image, width, height }: ImageFile): string {
  return `[${image.mediaType}, ${width} by ${height} pixels]`;
}
