/** A name without its case, spaces or punctuation, so that `Depends On` is `depends_on`. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The plain name without accents, or the symbol of one that has no letters, such as `#` or `✅`. */
export function nameOf(text: string): string {
  return plainName(text.normalize("NFKD")) || text.replaceAll("\uFE0F", "").trim();
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Any value as text. A list gives one line an item. */
export function asText(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value)) return value.map((item) => `- ${asText(item)}`).join("\n");
  return isObject(value) ? JSON.stringify(value) : String(value).trim();
}

export function splitList(text: string): string[] {
  return text
    .split(/[,;|\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

/** An object from a file that people and other tools have edited: any field may be missing or of another type. */
export class Fields {
  readonly #values: Map<string, unknown>;

  constructor(value: unknown) {
    this.#values = new Map(Object.entries(isObject(value) ? value : {}).map(([key, item]) => [plainName(key), item]));
  }

  /** The first of these fields that holds something. */
  get(...names: string[]): unknown {
    return names.map((name) => this.#values.get(plainName(name))).find((value) => (value ?? "") !== "");
  }

  has(name: string): boolean {
    return this.#values.has(plainName(name));
  }

  text(...names: string[]): string {
    return asText(this.get(...names));
  }

  flag(name: string): boolean {
    return /^(true|yes|1)$/i.test(this.text(name));
  }

  /** A list, also when it is one value, text with commas, or GraphQL's `{ nodes }`. */
  list(...names: string[]): unknown[] {
    const value = this.get(...names);
    const items = new Fields(value).get("nodes") ?? value ?? [];
    return (typeof items === "string" ? splitList(items) : [items].flat()).filter((item) => item !== null);
  }

  /** A list's items as text. Of an object it takes the first of `inner`. */
  texts(name: string, ...inner: string[]): string[] {
    return this.list(name)
      .map((item) => textOr(item, ...inner))
      .filter(Boolean);
  }
}

/** A plain value as text, or the first of an object's named fields. */
export function textOr(value: unknown, ...names: string[]): string {
  return isObject(value) ? new Fields(value).text(...names) : asText(value);
}
