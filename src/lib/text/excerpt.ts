const GAP = '…';
/** A limit has a number, and a path is code or has a slash or an extension. */
const DETAIL = /[\p{N}`/]|\w\.\w/u;

/** The start and the end of `text`, in about `bytes` bytes of UTF-8. */
export function clipBytes(text: string, bytes: number): string {
  const whole = Buffer.from(text);
  if (whole.length <= bytes) return text;
  const half = Math.max(1, Math.floor(bytes / 2));
  return [whole.subarray(0, half), whole.subarray(-half)].join(GAP).replaceAll('\ufffd', '');
}

/**
 * `text` in about `bytes` bytes. The first and the last sentence stay, then the shortest of those with a number or a
 * path, and then the others from the start. `hasLostDetails` says that a number or a path did not fit.
 */
export function excerptOf(text: string, bytes: number): { text: string; hasLostDetails: boolean } {
  if (Buffer.byteLength(text) <= bytes) return { text, hasLostDetails: false };
  const whole = text.split(/(?<=[.!?] |[。！？\n])/).filter((sentence) => sentence.trim() !== '');
  const sentences = whole.map((sentence, index) => ({
    index,
    shown: clipBytes(sentence, bytes / Math.min(3, whole.length) - 8),
    hasDetail: DETAIL.test(sentence),
  }));
  const rank = ({ index, shown, hasDetail }: (typeof sentences)[number]): number => {
    if (index === 0 || index === whole.length - 1) return 0;
    return hasDetail ? shown.length : bytes + index;
  };
  const kept = new Set<number>();
  let left = bytes;
  for (const { index, shown } of sentences.toSorted((a, b) => rank(a) - rank(b))) {
    const size = Buffer.byteLength(shown + GAP);
    if (size > left) continue;
    left -= size;
    kept.add(index);
  }
  return {
    text: sentences.map(({ index, shown }) => (kept.has(index) ? shown : kept.has(index - 1) ? GAP : '')).join(''),
    hasLostDetails: sentences.some(
      ({ index, shown, hasDetail }) => hasDetail && (!kept.has(index) || shown !== whole[index]),
    ),
  };
}
