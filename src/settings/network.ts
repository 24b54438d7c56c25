import * as z from 'zod';
import { readAddress, SETUP_HOSTS } from '../lib/net/hosts.ts';
import { clip } from '../lib/text/clip.ts';

export { SETUP_HOSTS };

const SWITCHES: Record<string, boolean> = { on: true, true: true, off: false, false: false };

/** On, off, or the hosts that commands may reach. */
export const networkSchema = z
  .union([z.boolean(), z.string(), z.array(z.string())])
  .transform((value, context): boolean | string[] => {
    const entries = [value]
      .flat()
      .flatMap((entry) =>
        String(entry)
          .toLowerCase()
          .split(/[\s,]+/),
      )
      .filter(Boolean);
    const [first = ''] = entries;
    if (entries.length === 1 && Object.hasOwn(SWITCHES, first)) return SWITCHES[first] ?? false;
    // One word with no dot is far more often a slip for `off` than the name of a machine.
    const isWord = (entry: string): boolean =>
      /^[a-z]+$/.test(entry) && entry !== 'localhost' && (!Array.isArray(value) || entry in SWITCHES);
    const wrong = entries.find((entry) => entry !== SETUP_HOSTS && (!readAddress(entry) || isWord(entry)));
    if (wrong === undefined) return entries;
    const message = `\`network\` must be \`on\`, \`off\`, \`setup\` or a list of hosts such as \`example.com\`, \`*.example.com\` or \`localhost:5432\`, not \`${clip(wrong, 60)}\`.`;
    context.addIssue({ code: 'custom', message, params: { isWorded: true } });
    return z.NEVER;
  })
  .describe('`on`, `off`, `setup` or a list of hosts');

const servicesSchema = z
  .record(z.string(), z.object({ ports: z.record(z.string(), z.coerce.number().int().min(1).max(65_535)).nullish() }))
  .nullable();

/** The `job.services` context as JSON, read as the runner's ports on which the containers listen. */
export const jobServicesSchema = z
  .string()
  .transform((json, context): number[] => {
    try {
      const services = Object.values(servicesSchema.parse(JSON.parse(json)) ?? {});
      return services.flatMap(({ ports }) => Object.values(ports ?? {}));
    } catch {
      context.addIssue({ code: 'custom' });
      return z.NEVER;
    }
  })
  .describe('the JSON of `job.services`');
