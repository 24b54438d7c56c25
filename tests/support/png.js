import { crc32, deflateSync } from 'node:zlib';

const word = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex');

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([word(data.length), body, word(crc32(body))]);
}

/** A black PNG. Its width tells it from others, and `padding` adds that many bytes. */
export function png(width, { height = 1, padding = 0 } = {}) {
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([word(width), word(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk('paDd', Buffer.alloc(padding)),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * height))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** The widths of the PNGs in a request to the scripted model. */
export const widthsIn = ({ images }) => images.map((base64) => Buffer.from(base64, 'base64').readUInt32BE(16));
