import type { Environment } from '../../environment/variables.ts';
import type { Sandbox } from '../sandbox.ts';
import type { AllowList } from './allow-list.ts';
import { Gateway } from './gateway.ts';
import type { Network, PrivateNetwork } from './private.ts';

export interface NetworkRules {
  sandbox: Sandbox;
  host: Environment;
  /** Whether a command that does not say otherwise has the host's network. */
  network: boolean;
  /** With a list, no command has any other way out, whatever it asks for. */
  allowList?: AllowList;
}

/**
 * The network that a checkout's commands and processes share. It is the checkout's own, with its own ports, unless a
 * command has to reach all that the host can: the sandbox has no router that could give it both.
 */
export class CheckoutNetwork {
  readonly gateway: Gateway | undefined;
  readonly #rules: NetworkRules;
  #own: Promise<PrivateNetwork> | undefined;

  constructor(rules: NetworkRules) {
    const { allowList, host, sandbox } = rules;
    const { openNetwork } = sandbox;
    this.#rules = rules;
    if (allowList && openNetwork) this.gateway = new Gateway(allowList, host, () => (this.#own ??= openNetwork()));
  }

  usesHost(wantsHost = this.#rules.network): boolean {
    return !this.gateway && (wantsHost || !this.#rules.sandbox.openNetwork);
  }

  async forProcess(wantsHost?: boolean): Promise<Network> {
    const { openNetwork } = this.#rules.sandbox;
    if (!openNetwork || this.usesHost(wantsHost)) return 'host';
    return await (this.gateway?.open() ?? (this.#own ??= openNetwork()));
  }

  /** While there is nothing to reach, an empty network does as well as the shared one, and costs no process. */
  async forCommand(wantsHost?: boolean): Promise<Network> {
    return this.gateway || this.#own || this.usesHost(wantsHost) ? await this.forProcess(wantsHost) : 'none';
  }

  async close(): Promise<void> {
    const own = await this.#own?.catch(() => undefined);
    await this.gateway?.close();
    own?.close();
  }
}
