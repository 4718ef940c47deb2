import { NOBODY, type Presence, type Sighting, withSighting } from "../rules/presence.ts";

const KEY = "presence";
/** One row for the whole fleet, so an idle agent adds no write. */
const SAVE_EVERY_MS = 5 * 60_000;

/** The doorbell's record of who has called. It is saved now and then, since a quiet doorbell is put out of memory. */
export class Register {
  readonly #storage: SyncKvStorage;
  #presence: Presence;
  #savedAt = 0;

  constructor(storage: SyncKvStorage) {
    this.#storage = storage;
    this.#presence = storage.get<Presence>(KEY) ?? NOBODY;
  }

  get presence(): Presence {
    return this.#presence;
  }

  add(sighting: Sighting): void {
    const before = this.#presence;
    this.#presence = withSighting(before, sighting);
    const asksOf = ({ agents }: Presence): number | undefined =>
      agents.find(({ name }) => name === sighting.agent)?.asks.length;
    const novel = asksOf(before) !== asksOf(this.#presence) || before.origin !== this.#presence.origin;
    if (!novel && sighting.at - this.#savedAt < SAVE_EVERY_MS) return;
    this.#savedAt = sighting.at;
    this.#storage.put(KEY, this.#presence);
  }
}
