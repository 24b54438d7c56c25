import { withoutRouting } from '../providers.ts';
import { catalogue } from './catalogue.ts';
import { highest, type RatesAt } from './rates.ts';

/** A price for a model that has none: the dearest in its `family`, or with no family the dearest known. */
export interface AssumedPrice {
  ratesAt: RatesAt;
  family?: string;
}

const BRAND =
  /(?<![a-z])(?:claude|gpt-oss|gpt|gemini|grok|deepseek|mistral|kimi|glm)(?![a-z]|\d[a-z]{2})|(?<=^|[/.])o(?=\d)/;
/** Words that tell the releases of one model apart. */
const RELEASE = /\d|^(?:latest|preview)$/;

export async function assumedPrice(model: string): Promise<AssumedPrice> {
  const known = (await catalogue()).map(([name, ratesAt]) => ({ families: familiesOf(name), ratesAt }));
  const family = familiesOf(withoutRouting(model)).find((name) =>
    known.some(({ families }) => families.includes(name)),
  );
  const members = known.filter(({ families }) => family === undefined || families.includes(family));
  return { family, ratesAt: (input, time) => highest(...members.map(({ ratesAt }) => ratesAt(input, time))) };
}

/** The narrowest first: `us.anthropic.claude-sonnet-9-v1:0` is of `claude-sonnet`, and of `claude`. */
function familiesOf(model: string): string[] {
  const name = model.toLowerCase();
  const brand = BRAND.exec(name);
  if (!brand) return [];
  const words = name.slice(brand.index + brand[0].length).match(/[a-z\d]+/g) ?? [];
  return [[brand[0], ...words.filter((word) => !RELEASE.test(word))].join('-'), brand[0]];
}
