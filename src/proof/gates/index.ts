import { checksGate } from './checks.ts';
import { cleanRoomGate } from './clean-room.ts';
import { configurationGate } from './configuration.ts';
import type { Gate } from './gate.ts';
import { mutationGate } from './mutation.ts';
import { protectedGate } from './protected.ts';
import { testsGate } from './tests.ts';
import { verifierGate } from './verifier.ts';
import { witnessGate } from './witness.ts';

/** In the order in which they run, the cheapest first. */
export const gates: readonly Gate[] = [
  checksGate,
  protectedGate,
  cleanRoomGate,
  configurationGate,
  testsGate,
  witnessGate,
  mutationGate,
  verifierGate,
];

export const mechanicalGates = gates.filter(({ needsModel }) => !needsModel);
export const modelGates = gates.filter(({ needsModel }) => needsModel);
