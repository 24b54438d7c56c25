import { type Fields, fieldsOf, textOf } from '../lenient.ts';

/** Items and parts whose tokens are bounded by their bytes. */
const INLINE =
  /^(?:(?:input_|output_|summary_|reasoning_)?text|refusal|(?:agent_)?message|reasoning|(?:redacted_)?thinking|encrypted_content|compaction|tool_(?:use|result|reference)|additional_tools|tool_search_output|(?:function|custom_tool|(?:local_)?shell|apply_patch|tool_search)_call(?:_output)?)$/;
/** The tools that the engine runs. The server's own are billed by their use. */
const CLIENT_TOOL = /^(?:function|custom|namespace|local_shell|apply_patch|(?:bash|text_editor|memory)_\d+)$/;

export function isImage({ type, image_url, source }: Fields): boolean {
  return /^(?:image|image_url|input_image)$/.test(textOf(type)) && (image_url ?? source) !== undefined;
}

/** Messages, items or parts, with each image held to its bound. Throws for one whose cost is not known. */
export function pricedInput(input: unknown): unknown {
  return Array.isArray(input) ? input.map((part) => pricedPart(fieldsOf(part))) : input;
}

export function clientTools(tools: unknown): unknown {
  if (!Array.isArray(tools)) return undefined;
  return tools
    .map(fieldsOf)
    .filter(({ type = 'custom', execution }) => CLIENT_TOOL.test(textOf(type)) || execution === 'client')
    .map((tool) => (tool.tools ? { ...tool, tools: clientTools(tool.tools) } : tool));
}

function pricedPart(part: Fields): Fields {
  if (isImage(part)) return pricedImage(part);
  // Without a type, it is a message if it has a role, and else a reference to a stored item.
  const type = textOf(part.audio ? 'audio' : (part.type ?? (part.role ? 'message' : 'item_reference')));
  if (!INLINE.test(type)) throw unpriced(`\`${type.slice(0, 40)}\``);
  const { content, output, tools } = part;
  return {
    ...part,
    content: pricedInput(content),
    // A shell call's output is a list of streams, which have no type.
    output: type === 'shell_call_output' ? output : pricedInput(output),
    // Codex sends its tools as an item of the input.
    tools: clientTools(tools),
  };
}

/** With no `detail`, an image may not be scaled down at all. */
function pricedImage(part: Fields): Fields {
  const { type, image_url: address, source } = part;
  const { url = address, detail: asked = part.detail } = fieldsOf(address);
  const isInline = type === 'image' ? fieldsOf(source).type === 'base64' : textOf(url).startsWith('data:image/');
  if (!isInline) throw unpriced('a linked image');
  const detail = asked === 'low' ? 'low' : 'high';
  if (type === 'image') return part;
  return type === 'image_url' ? { type, image_url: { url, detail } } : { type, image_url: url, detail };
}

export function unpriced(what: string): Error {
  return new Error(`Send the whole input in the request, as text or images: ${what} cannot be priced in advance.`);
}
