/** Tokenizers split text between words before they merge anything. A letter after a backslash may be an escape. */
const WORD = /(?<![A-Za-z\\])[A-Za-z]|(?<!\d)\d|(?<![^\0-\x7f])[^\0-\x7f]/g;
/** Only long runs of one character, such as spaces, have longer tokens. */
const MOST_BYTES_PER_TOKEN = 16;

/** Bounds on the tokens of a text that arrives in pieces, whichever tokenizer made it. */
export class TokenCount {
  /** No token is shorter than a byte. */
  most = 0;
  #words = 0;
  /** The next piece may carry on the word that this character is in. */
  #last = ' ';

  get least(): number {
    return Math.max(this.#words, Math.floor(this.most / MOST_BYTES_PER_TOKEN));
  }

  add(piece: string): this {
    const text = this.#last + piece;
    this.most += Buffer.byteLength(piece);
    this.#words += wordsIn(text) - wordsIn(this.#last);
    this.#last = text.slice(-1);
    return this;
  }
}

export function leastTokens(text: string): number {
  return new TokenCount().add(text).least;
}

function wordsIn(text: string): number {
  return text.match(WORD)?.length ?? 0;
}
