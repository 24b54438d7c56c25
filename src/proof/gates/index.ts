import { acceptedTestsGate } from './accepted-tests.ts';
import { checksGate } from './checks.ts';
import { cleanRoomGate } from './clean-room.ts';
import { configurationGate } from './configuration.ts';
import { gainGate } from './gain.ts';
import type { Gate } from './gate.ts';
import { mutationGate } from './mutation.ts';
import { protectedGate } from './protected.ts';
import { testsGate } from './tests.ts';
import { verifierGate } from './verifier.ts';
import { witnessGate } from './witness.ts';

/** These show that a change broke nothing. */
export const soundnessGates: readonly Gate[] = [
  checksGate,
  protectedGate,
  cleanRoomGate,
  configurationGate,
  testsGate,
  acceptedTestsGate,
];

/** In the order in which they run, the cheapest first. */
export const gates: readonly Gate[] = [...soundnessGates, gainGate, witnessGate, mutationGate, verifierGate];

export const mechanicalGates = gates.filter(({ needsModel }) => !needsModel);
export const modelGates = gates.filter(({ needsModel }) => needsModel);
