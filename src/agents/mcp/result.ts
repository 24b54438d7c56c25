import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { describeImage, readImage, UNFIT } from '../../goal/state/images/image-file.ts';
import type { Image } from '../../model/images.ts';

/** A tool's result as text and images. No link in it is followed. */
export function readResult({ content, structuredContent }: CallToolResult): { text: string; images: Image[] } {
  const images: Image[] = [];
  const binary = (base64: string): string => {
    const file = readImage(Buffer.from(base64, 'base64'));
    if (typeof file === 'string') return `[Binary data was left out: ${UNFIT[file]}]`;
    images.push(file.image);
    return describeImage(file);
  };
  const textOf = (block: ContentBlock): string => {
    switch (block.type) {
      case 'text':
        return block.text;
      case 'image':
      case 'audio':
        return binary(block.data);
      case 'resource':
        return `${block.resource.uri}\n${'text' in block.resource ? block.resource.text : binary(block.resource.blob)}`;
      case 'resource_link':
        return `[Link to ${block.name}: ${block.uri}]`;
    }
  };
  // Servers repeat their structured result as text, and it would be paid for twice.
  const isRepeated = structuredContent === undefined || content.some(({ type }) => type === 'text');
  const parts = [...content.map(textOf), ...(isRepeated ? [] : [JSON.stringify(structuredContent)])];
  return { text: parts.join('\n'), images };
}
