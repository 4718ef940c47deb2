/** How far the summaries look, so that their cost does not grow with the board. */
export const OVERVIEW_BOUNDS = {
  counted: 1_000,
  events: 20_000,
  graphTasks: 150,
  readyTasks: 50,
  finished: 10,
  scrapedEvents: 5_000,
};

/** Sizes that the board refuses by name. Text is counted in characters, state and bodies in bytes. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  jsonDepth: 32,
  title: 500,
  outcome: 64_000,
  constraintChars: 6_000,
  constraints: 200,
  guidance: 1_500,
  decisions: 200,
  decisionChars: 64_000,
  contractBytes: 512 * 1024,
  evidenceBytes: 64 * 1024,
  stateBytes: 64 * 1024,
  text: 16_000,
  key: 500,
  checks: 50,
  labels: 100,
  skills: 20,
  inputBytes: 64 * 1024,
  outputBytes: 64 * 1024,
  templateBytes: 256 * 1024,
  schemaBytes: 16 * 1024,
  onceTargets: 50,
  scope: 200,
  planTasks: 200,
  dependencies: 200,
  briefChars: 9_000,
  briefRelated: 200,
  briefRelatedBytes: 1024 * 1024,
  waitSeconds: 50,
  leaseSeconds: 4 * 3_600,
} as const;

export const DEFAULT_LEASE_SECONDS = 15 * 60;
/** How long a claim with `confirm` holds its task before the first call. */
export const CONFIRM_SECONDS = 10;
