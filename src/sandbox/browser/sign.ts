const PAGE = /\.(?:html?|s?css|sass|less|[jt]sx|vue|svelte|astro|erb|haml|twig|heex|cshtml|razor|jsp|blade\.php)$/i;
/** Libraries have pages too, as their manual and as their tests' data. */
const BESIDE_THE_PRODUCT =
  /(?:^|\/)(?:[._][^/]*|docs?|examples?|tests?|spec|test[-_]?data|fixtures?|bench(?:marks?)?|coverage|vendor|node_modules)\//i;

/** Whether these paths hold something to see in a browser. Only then is a model told of the command. */
export function hasPages(paths: readonly string[]): boolean {
  return paths.some((path) => PAGE.test(path) && !BESIDE_THE_PRODUCT.test(path));
}

export const BROWSER_HINT =
  'To see a page as its users do, start its server in the background and use the `browser` command. Read `browser --help` first.';
