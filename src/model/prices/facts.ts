import { providerAt } from '../providers.ts';
import { assumedPrice, lookUpModel } from './catalogue.ts';
import { type Rates, type RatesAt, scaled } from './rates.ts';

export interface ModelFacts {
  /** Absent only for an unknown model on a local server. */
  ratesAt?: RatesAt;
  /** The model's own price is unknown. `ratesAt` is the dearest of `family`, or with none the dearest known. */
  assumed?: { family?: string };
  window?: number;
  /** The highest output cap that the model takes. */
  mostOutput?: number;
  /** False where the model is known to take no images. */
  takesImages?: boolean;
}

/** A private address does not count, since a company's gateway to paid models has one. */
const LOCAL_HOST = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** The price comes from the first that has one: the `prices` setting, the server's list, the built-in list, an assumption. */
export async function factsAbout(
  model: string,
  baseUrl: string,
  { stated, listed = {} }: { stated?: Rates; listed?: ModelFacts } = {},
): Promise<ModelFacts> {
  const { regionalMarkup, hasFreeModels } = providerAt(baseUrl);
  const regional =
    (ratesAt: RatesAt): RatesAt =>
    (input, time) =>
      scaled(ratesAt(input, time), regionalMarkup);
  const builtIn = await lookUpModel(model, baseUrl);
  const facts = { ...listed, window: listed.window ?? builtIn.window };
  if (stated) return { ...facts, ratesAt: () => stated };
  if (listed.ratesAt && (hasFreeModels || listed.ratesAt(0, 0).output > 0)) return facts;
  if (builtIn.ratesAt) return { ...facts, ratesAt: regional(builtIn.ratesAt) };
  const { family, ratesAt } = await assumedPrice(model);
  if (family === undefined && LOCAL_HOST.test(new URL(baseUrl).hostname)) return facts;
  return { ...facts, ratesAt: regional(ratesAt), assumed: { family } };
}
