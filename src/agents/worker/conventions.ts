import { posix } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { clip, listSome } from '../../lib/text/clip.ts';
import { fitSections, SHORTEST_EXCERPT } from '../../lib/text/fit.ts';
import { cleanText } from '../../lib/text/markdown.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type Guide, READ_THE_REST, readGuides } from './guides.ts';

/** The folders in which GitHub looks for such files, in its order. */
const FOLDERS = ['.github/', '', 'docs/'];
const ABOUT_CHANGES =
  /commit|pull request|\bPRs?\b|change ?log|changes(?:et)?\b|news|sign(?:ed)?[ -]off|\bDCO\b|style|convention/gi;

/** How the repository wants changes made and described. */
export interface Conventions {
  guides: readonly Guide[];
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
  const [guides, texts, subjects] = await Promise.all([
    readGuides(repository, commit, files),
    repository.readAll(commit, [contributing ?? [], template ?? []].flat()),
    repository.recentSubjects(commit),
  ]);
  const guideAt = (path = ''): Guide | undefined => {
    const text = cleanText(texts.get(path) ?? '');
    return text === '' ? undefined : { path, text };
  };
  return {
    guides,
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
  return `# ${path}\n${text.length > limit ? `${clip(text, limit)}\n${READ_THE_REST}` : text}`;
}

/** The guides for all work, and those for `paths`. */
export function guidesFor(guides: readonly Guide[], paths: readonly string[] = []): Guide[] {
  return guides.filter(({ covers }) => !covers || paths.some((path) => covers(path)));
}

/** The guides in about `limit` characters. Those that find no room are named. */
export function guidesText(guides: readonly Guide[], limit: number): string {
  const shown = guides.slice(0, Math.max(1, limit / (2 * SHORTEST_EXCERPT)));
  const rest = guides.slice(shown.length).map(({ path }) => path);
  const sections = shown.map((guide) => ({ text: (room: number) => guideText(guide, room) }));
  return fitSections([...sections, rest.length > 0 && `More guides: ${listSome(rest)}`], limit).text;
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
  return `# From ${path}\n${clip(excerpt || text, limit)}\n${READ_THE_REST}`;
}

/** Hands the worker each guide for some paths once in a context, when it first names such a path. */
export class FolderGuides {
  readonly #guides: Conventions['guides'];
  readonly #pending = new Set<Guide>();
  readonly #shown = new Set<Guide>();

  constructor(guides: Conventions['guides']) {
    this.#guides = guides;
  }

  notePaths(paths: readonly string[]): void {
    for (const guide of this.#guides)
      if (!this.#shown.has(guide) && paths.some((path) => guide.covers?.(path))) this.#pending.add(guide);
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
      ? { text: ['The files that you work on have guides of their own.', ...texts].join('\n\n'), confirm }
      : undefined;
  }

  /** A new context has seen no guide. */
  forget(): void {
    this.#shown.clear();
  }
}
