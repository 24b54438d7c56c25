import { cmake } from './cmake/index.ts';
import { dotnet } from './dotnet/index.ts';
import type { Ecosystem } from './ecosystem.ts';
import { go } from './go/index.ts';
import { jvm } from './jvm/index.ts';
import { make } from './make/index.ts';
import { node } from './node/index.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import { rust } from './rust/index.ts';
import { shell } from './shell/index.ts';

/** Detected commands come in this order. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, rust, go, jvm, ruby, php, dotnet, cmake, make, shell];
