import { XMLBuilder, XMLParser } from 'fast-xml-parser';

/** An element as its name with its children, and its attributes under `:@`. Text is a node named `#text`. */
export type XmlNode = Record<string, unknown>;

/** Values stay as written: `1.10` is a version, not a number. */
const OPTIONS = {
  preserveOrder: true,
  ignoreAttributes: false,
  parseTagValue: false,
  processEntities: false,
  cdataPropName: '#cdata',
};

/** Drops comments. A text that cannot be parsed has no nodes. */
export function parseXml(text: string): XmlNode[] {
  try {
    return new XMLParser(OPTIONS).parse(text) as XmlNode[];
  } catch {
    return [];
  }
}

export function printXml(nodes: readonly XmlNode[]): string {
  return new XMLBuilder(OPTIONS).build(nodes);
}

export function nameOf(node: XmlNode): string {
  return Object.keys(node).find((key) => key !== ':@') ?? '';
}

export function childrenOf(node: XmlNode | undefined): XmlNode[] {
  const children = node?.[nameOf(node)];
  return Array.isArray(children) ? (children as XmlNode[]) : [];
}

export function named(nodes: readonly XmlNode[], ...names: string[]): XmlNode[] {
  return nodes.filter((node) => names.includes(nameOf(node)));
}

/** The outermost matching nodes, at any depth. */
export function findAll(nodes: readonly XmlNode[], matches: (node: XmlNode) => boolean): XmlNode[] {
  return nodes.flatMap((node) => (matches(node) ? [node] : findAll(childrenOf(node), matches)));
}

/** A copy without the matching nodes, at any depth. */
export function without(nodes: readonly XmlNode[], matches: (node: XmlNode) => boolean): XmlNode[] {
  return nodes
    .filter((node) => !matches(node))
    .map((node) =>
      childrenOf(node).length > 0 ? { ...node, [nameOf(node)]: without(childrenOf(node), matches) } : node,
    );
}
