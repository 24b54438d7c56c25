import { posix } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { clip } from '../../lib/text/clip.ts';
import { cleanText } from '../../lib/text/markdown.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';

const GUIDES = ['AGENTS.md', 'CLAUDE.md'];
const MOST_GUIDES = 300;
/** The folders in which GitHub looks for such files, in its order. */
const FOLDERS = ['.github/', '', 'docs/'];
const ABOUT_CHANGES =
  /commit|pull request|\bPRs?\b|change ?log|changes(?:et)?\b|news|sign(?:ed)?[ -]off|\bDCO\b|style|convention/gi;

export interface Guide {
  path: string;
  text: string;
}

/** How the repository wants changes made and described. */
export interface Conventions {
  /** The `AGENTS.md` or `CLAUDE.md` of each folder. The root is `.`. */
  guides: ReadonlyMap<string, Guide>;
  contributing?: Guide;
  template?: Guide;
  subjects: readonly string[];
}

export async function readConventions(
  repository: Repository,
  commit: string,
  files: readonly string[],
): Promise<Conventions> {
  const find = (name: RegExp): string | undefined =>
    FOLDERS.flatMap((folder) =>
      files.filter((path) => path.startsWith(folder) && name.test(path.slice(folder.length))),
    )[0];
  const contributing = find(/^contributing(?:\.(?:md|rst|txt|adoc))?$/i);
  const template =
    find(/^pull_request_template(?:\.(?:md|txt))?$/i) ??
    find(/^pull_request_template\/(?:default|pull_request_template)\.md$/i);
  // The later of a folder's two files takes its place.
  const guidePaths = GUIDES.toReversed().flatMap((name) =>
    files
      .filter((path) => posix.basename(path) === name)
      .sort((a, b) => a.length - b.length)
      .slice(0, MOST_GUIDES),
  );
  const [texts, subjects] = await Promise.all([
    repository.readAll(commit, [...guidePaths, contributing ?? [], template ?? []].flat()),
    repository.recentSubjects(commit),
  ]);
  const guideAt = (path = ''): Guide | undefined => {
    const text = cleanText(texts.get(path) ?? '');
    return text === '' ? undefined : { path, text };
  };
  const guides = guidePaths.flatMap((path) => guideAt(path) ?? []);
  return {
    guides: new Map(guides.map((guide) => [posix.dirname(guide.path), guide])),
    contributing: guideAt(contributing),
    template: guideAt(template),
    subjects,
  };
}

/** Goalkeeper's own commits run no hook. `setup` installs one in `.git`, or points git at a folder of the repository. */
export function hookRules(files: readonly string[], { workTree }: SandboxedCheckout): string[] {
  const hasHook = workTree.has('.git/hooks/pre-commit') || files.some((path) => posix.basename(path) === 'pre-commit');
  const rule =
    'The pre-commit hook runs only if you commit. Run `git commit` before you finish, and keep what it changes.';
  return hasHook ? [rule] : [];
}

export function guideText({ path, text }: Guide, limit: number): string {
  return `# ${path}\n${text.length > limit ? `${clip(text, limit)}\n[Read the file for the rest]` : text}`;
}

/** Most of a long CONTRIBUTING is about setting up and about conduct, so the sections on changes come first. */
export function contributingText({ path, text }: Guide, limit: number): string {
  if (text.length <= limit) return guideText({ path, text }, limit);
  const sections = text.split(/^(?=#{1,4} |.+\n[=~^-]{4,}$)/m).map((section) => {
    const [heading = ''] = section.split('\n', 1);
    const weight = (part: string): number => part.match(ABOUT_CHANGES)?.length ?? 0;
    return { section, score: 10 * weight(heading) + (/commit/i.test(heading) ? 20 : 0) + Math.min(9, weight(section)) };
  });
  const chosen = sections.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const excerpt = chosen.map(({ section }) => clip(section.trim(), limit / 2)).join('\n\n');
  return `# From ${path}\n${clip(excerpt || text, limit)}\n[Read the file for the rest]`;
}

/** Hands the worker each folder's guide once in a context, when it first names a path there. */
export class FolderGuides {
  readonly #guides: Conventions['guides'];
  readonly #pending = new Set<Guide>();
  readonly #shown = new Set<Guide>();

  constructor(guides: Conventions['guides']) {
    this.#guides = guides;
  }

  notePaths(paths: readonly string[]): void {
    for (const path of paths) {
      const parts = path.split('/').filter((part) => part !== '.');
      for (let depth = 1; depth <= parts.length; depth++) {
        const guide = this.#guides.get(parts.slice(0, depth).join('/'));
        if (guide && !this.#shown.has(guide)) this.#pending.add(guide);
      }
    }
  }

  /** `confirm` is called once the model has had the text. */
  pending(limit: number): { text: string; confirm: () => void } | undefined {
    const guides = [...this.#pending].slice(0, 3);
    const texts = guides.map((guide) => guideText(guide, Math.floor(limit / guides.length)));
    const confirm = (): void => {
      for (const guide of guides) {
        this.#pending.delete(guide);
        this.#shown.add(guide);
      }
    };
    return guides.length > 0
      ? { text: ['The folders that you work in have guides of their own.', ...texts].join('\n\n'), confirm }
      : undefined;
  }

  /** A new context has seen no guide. */
  forget(): void {
    this.#shown.clear();
  }
}
