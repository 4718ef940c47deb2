import { canonical } from "../../../worker/protocol/canonical.ts";
import type { Json } from "../../sdk/index.ts";

export function textBoxes(within: Element): (HTMLInputElement | HTMLTextAreaElement)[] {
  return [...within.querySelectorAll<HTMLInputElement>("textarea:not(.line), input:not([type])")];
}

/** What was typed into a form. A blank field reads as undefined. */
export class Values {
  readonly #data: FormData;
  /** The boxes of text that were typed in, by name. */
  readonly typed: Map<string, string>;

  constructor(form: HTMLFormElement) {
    this.#data = new FormData(form);
    const typed = textBoxes(form).filter(({ value, defaultValue }) => value !== defaultValue);
    this.typed = new Map(typed.map(({ name, value }) => [name, value]));
  }

  /** Every field of this name that is not blank, exactly as typed. */
  all(name: string): string[] {
    return this.#data.getAll(name).flatMap((value) => (typeof value === "string" && /\S/.test(value) ? value : []));
  }

  text(name: string): string | undefined {
    return this.all(name)[0];
  }

  /** For a field that the form requires. The board names it if it is blank all the same. */
  required(name: string): string {
    return this.text(name) ?? "";
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : Number(text);
  }

  flag(name: string): boolean {
    return this.#data.has(name);
  }

  ids(name: string): number[] {
    return (this.text(name)?.match(/\d+/g) ?? []).map(Number);
  }
}

/** JSON where the text is JSON, and otherwise the text itself. */
export function parseValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The text that `parseValue` reads as this value. */
export function valueText(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" && value.trim() !== "" && parseValue(value) === value
    ? value
    : JSON.stringify(value);
}

/** The fields of `after` that differ from `before`, so that a form never writes over what it did not touch. */
export function changesFrom<Fields extends object>(before: object, after: Fields): Partial<Fields> {
  const changed = Object.entries(after).filter(
    ([field, value]) => canonical(value) !== canonical(before[field as keyof object]),
  );
  return Object.fromEntries(changed) as Partial<Fields>;
}
