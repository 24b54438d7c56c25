import { isIP } from 'node:net';
import { Transform } from 'node:stream';
import type { Address } from './hosts.ts';

const HANDSHAKE = 22;
const CLIENT_HELLO = 1;
const SERVER_NAME = 0;
const RECORD_HEADER = 5;
const MESSAGE_HEADER = 4;
const VERSION_AND_RANDOM = 34;
const LARGEST_HELLO = 64 * 1024;

/**
 * Passes on what a client sends through a tunnel, and fails if its TLS handshake names another server than `host`. One
 * address may serve many sites, and that name chooses among them.
 */
export function requireServerName({ host, port }: Required<Address>): Transform {
  let held: Buffer | undefined = Buffer.alloc(0);
  const readHello = helloReader();
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if (!held) return done(null, chunk);
      const bytes = Buffer.concat([held, chunk]);
      held = bytes;
      // Other protocols, such as SSH and plain HTTP, start with a letter.
      const isOtherProtocol = port !== 443 && /^[A-Za-z]/.test(bytes.toString('latin1', 0, 1));
      try {
        if (!isOtherProtocol) {
          const hello = readHello(bytes);
          if (!hello) return done();
          if (!namesOnly(serverNamesIn(hello), host)) throw new Error(`The handshake does not name ${host}.`);
        }
      } catch (error) {
        return done(error as Error);
      }
      held = undefined;
      done(null, bytes);
    },
  });
}

function namesOnly(names: readonly string[], host: string): boolean {
  // TLS has no name for an IP address, and Java sends none for a name without a dot.
  if (names.length === 0) return isIP(host) !== 0 || !host.includes('.');
  return names.every((name) => name.toLowerCase().replace(/\.$/, '') === host);
}

/**
 * Returns a function that takes all bytes so far, and gives the body of the ClientHello once that is whole. The hello
 * may span many records, and each is read once.
 */
function helloReader(): (bytes: Buffer) => Buffer | undefined {
  let message = Buffer.alloc(0);
  let at = 0;
  return (bytes) => {
    if (bytes.length > LARGEST_HELLO) throw new Error('The handshake is too long.');
    while (at + RECORD_HEADER <= bytes.length) {
      if (bytes[at] !== HANDSHAKE) throw new Error('This is no TLS handshake.');
      const end = at + RECORD_HEADER + bytes.readUInt16BE(at + 3);
      if (end > bytes.length) break;
      message = Buffer.concat([message, bytes.subarray(at + RECORD_HEADER, end)]);
      at = end;
      if (message.length < MESSAGE_HEADER) continue;
      if (message[0] !== CLIENT_HELLO) throw new Error('This is no ClientHello.');
      const size = MESSAGE_HEADER + message.readUIntBE(1, 3);
      if (message.length >= size) return message.subarray(MESSAGE_HEADER, size);
    }
    return undefined;
  };
}

function serverNamesIn(hello: Buffer): string[] {
  const afterSession = split(hello.subarray(VERSION_AND_RANDOM), 1).rest;
  const afterCiphers = split(afterSession, 2).rest;
  const afterCompression = split(afterCiphers, 1).rest;
  if (afterCompression.length === 0) return [];
  return entriesOf(afterCompression, 2)
    .filter(({ type }) => type === SERVER_NAME)
    .flatMap(({ value }) => entriesOf(value, 1))
    .map(({ value }) => value.toString('latin1'));
}

/** A list in which each entry has a type of `typeBytes` and then a value. */
function entriesOf(bytes: Buffer, typeBytes: number): { type: number; value: Buffer }[] {
  const entries = [];
  for (let list = split(bytes, 2).value; list.length > 0; ) {
    const { value, rest } = split(list.subarray(typeBytes), 2);
    entries.push({ type: list.readUIntBE(0, typeBytes), value });
    list = rest;
  }
  return entries;
}

/** TLS puts each value's length before it. */
function split(bytes: Buffer, lengthBytes: number): { value: Buffer; rest: Buffer } {
  const end = lengthBytes + bytes.readUIntBE(0, lengthBytes);
  return { value: bytes.subarray(lengthBytes, end), rest: bytes.subarray(end) };
}
