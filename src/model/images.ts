export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
  /** For the transcript. No model is sent it. */
  caption?: string;
}

/** What a screenshot usually comes to. Only the size of a context is judged by it, never the budget. */
export const USUAL_IMAGE_TOKENS = 1600;
export const IMAGE_LEFT_OUT = '[An image was left out here, because the model server does not take it.]';

/** An image's bytes say nothing of its tokens. Each family scales an image down to a most, and the first match counts. */
const MOST_TOKENS: readonly [RegExp, number][] = [
  [/gpt-4o-mini/i, 48_200],
  [/gpt-[4-6]|claude|gemini|grok/i, 6500],
];
/** Open models that keep an image's own resolution stop at 16,384 patches. */
export const MOST_IMAGE_TOKENS = 16_400;

export function imageTokensOf(model: string): number {
  return MOST_TOKENS.find(([family]) => family.test(model))?.[1] ?? MOST_IMAGE_TOKENS;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}
