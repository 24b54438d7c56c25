import { isDeepStrictEqual } from 'node:util';
import { restoreBlocks } from '../restoring.ts';
import { childrenOf, findAll, named, nameOf, parseXml, printXml, without, type XmlNode } from './xml.ts';

const BUILD_SECTIONS = ['profiles', 'build'];
/** Properties that skip or select tests. */
const SWITCH =
  /^(?:skip\w*|test|groups|excludedGroups|argLine|maven\.test\.[\w.]+|surefire\.(?!version)[\w.]+|\w+\.skip)$/;

export function restorePom(before: string, after: string): string {
  const document = parseXml(after);
  const [oldProject] = named(parseXml(before), 'project');
  const [project] = named(document, 'project');
  if (!oldProject) return after;
  // Maven may read a file that this parser cannot, so none of it is trusted.
  if (!project) return before;
  const old = partsOf(oldProject);
  const now = partsOf(project);
  if (isDeepStrictEqual([old.build, old.switches], [now.build, now.switches])) return after;
  const properties = [...named(now.rest, 'properties').flatMap(childrenOf), ...old.switches];
  project.project = [...now.rest.filter((node) => nameOf(node) !== 'properties'), { properties }, ...old.build];
  return `${printXml(document)}\n`;
}

function partsOf(project: XmlNode): Record<'build' | 'switches' | 'rest', XmlNode[]> {
  const build = BUILD_SECTIONS.flatMap((name) => named(childrenOf(project), name));
  const others = childrenOf(project).filter((node) => !build.includes(node));
  const isSwitch = (node: XmlNode): boolean => SWITCH.test(nameOf(node));
  return { build, switches: findAll(others, isSwitch), rest: without(others, isSwitch) };
}

export function restoreGradle(before: string, after: string): string {
  return restoreBlocks(before, after, /^(?:test\b|tasks\b.*[Tt]est).*(?:\{\n(?:(?!\}).*\n)*\}.*)?\n?/gm);
}
