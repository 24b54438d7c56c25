import { acceptedTestsGate } from './accepted-tests/index.ts';
import { checksGate } from './checks/index.ts';
import { cleanRoomGate } from './clean-room/index.ts';
import { configurationGate } from './configuration/index.ts';
import { flakyGate } from './flaky/index.ts';
import { gainGate } from './gain/index.ts';
import type { Gate } from './gate.ts';
import { leftToCiGate } from './left-to-ci/index.ts';
import { mutationGate } from './mutation/index.ts';
import { protectedGate } from './protected/index.ts';
import { strayFilesGate } from './stray-files/index.ts';
import { testsGate } from './tests/index.ts';
import { upgradeGate } from './upgrade/index.ts';
import { findingsGate } from './verifier/findings.ts';
import { verifierGate } from './verifier/index.ts';
import { witnessGate } from './witness/index.ts';

/** The gates that show that a change broke nothing. */
export const soundnessGates: readonly Gate[] = [
  checksGate,
  protectedGate,
  cleanRoomGate,
  configurationGate,
  testsGate,
  acceptedTestsGate,
];

/** All gates in the order in which they run, the cheapest first. */
export const gates: readonly Gate[] = [
  ...soundnessGates,
  upgradeGate,
  findingsGate,
  leftToCiGate,
  gainGate,
  witnessGate,
  flakyGate,
  mutationGate,
  strayFilesGate,
  verifierGate,
];

export const mechanicalGates = gates.filter(({ needsModel }) => !needsModel);
export const modelGates = gates.filter(({ needsModel }) => needsModel);
