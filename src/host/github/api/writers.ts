import type { GitHub } from './github.ts';
import type { Account } from './threads.ts';

/** Copilot's review has one login, and its line comments have another. */
function normalizeLogin(login: string): string {
  return login
    .toLowerCase()
    .replace(/^@|\[bot\]$/g, '')
    .replace(/^copilot-pull-request-reviewer$/, 'copilot');
}

/** Who may give orders: people with write access, and the bots in `allowed-bots`. */
export class Writers {
  readonly #github: GitHub;
  readonly #bots: readonly string[];
  readonly #known = new Map<string, boolean>();

  constructor(github: GitHub, allowedBots: readonly string[]) {
    this.#github = github;
    this.#bots = allowedBots.map(normalizeLogin);
  }

  async includes(account: Account): Promise<boolean> {
    if (!account) return false;
    if (account.type === 'Bot') return this.#bots.includes(normalizeLogin(account.login));
    const canWrite = this.#known.get(account.login) ?? (await this.#github.canWrite(account.login));
    this.#known.set(account.login, canWrite);
    return canWrite;
  }
}
