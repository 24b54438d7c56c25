import { posix } from 'node:path';
import { capture, type Pin } from '../../ecosystems/convention-rules.ts';
import { type Project, plainText, upFrom } from '../../ecosystems/project.ts';
import { collect } from '../../ecosystems/rules.ts';

const PINS = new Map(collect(({ conventions }) => conventions).flatMap(({ pins }) => Object.entries(pins ?? {})));

/** The version of a tool that the nearest file pins for a folder. */
export async function pinnedVersion(
  project: Project,
  tool: string,
  folder: string,
): Promise<{ version: string; from: string } | undefined> {
  // Version managers write `nodejs` and `golang`, and put a vendor before Java's version.
  const listed = capture(
    new RegExp(`^${RegExp.escape(tool)}(?:js|lang)?(?: +| *= *["'])(?:[a-z]+-)?v?(\\d[^\\s"']*)`, 'm'),
  );
  const common = ['.tool-versions', 'mise.toml', '.mise.toml'].map((file): Pin => [file, listed]);
  const own = PINS.get(tool) ?? [];
  // A file that is only there to pin a version says more than a manifest does.
  const isVersionFile = ([file]: Pin): boolean => /^\.|^rust-toolchain/.test(file);
  const pins = [...own.filter(isVersionFile), ...common, ...own.filter((pin) => !isVersionFile(pin))];
  for (const where of upFrom(folder)) {
    for (const [file, versionIn] of pins) {
      const from = posix.join(where, file);
      const version = project.has(from) ? versionIn(plainText(await project.read(from))) : undefined;
      if (version && /^\w[\w.*/+-]*$/.test(version)) return { version, from };
    }
  }
  return undefined;
}
