import { X } from "lucide-react";
import { Fragment, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { isRefusal } from "../../sdk/index.ts";
import { Form, type FormProps } from "./form.tsx";
import { createStore } from "./store.ts";
import { textBoxes } from "./values.ts";

const shown = createStore<{ id: number; content: ReactNode } | null>(null);
let lastId = 0;

/** What was typed for a decision that came too late, by its dialog's title. That dialog next opens with it. */
const unsent = new Map<string, Map<string, string>>();

/** Shows a dialog in place of any other. */
export function openDialog(content: ReactNode): void {
  shown.set({ id: ++lastId, content });
}

export function closeDialog(): void {
  shown.set(null);
}

export function isDialogOpen(): boolean {
  return shown.get() !== null;
}

export function DialogHost(): ReactNode {
  const dialog = shown.use();
  return dialog && <Fragment key={dialog.id}>{dialog.content}</Fragment>;
}

interface DialogProps {
  title: string;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, wide, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    for (const box of dialog ? textBoxes(dialog) : []) box.value = unsent.get(title)?.get(box.name) ?? box.value;
    dialog?.querySelector<HTMLElement>("input:not([type=hidden]), textarea, select, [type=submit]")?.focus();
    // Closing gives the focus back to where it was.
    return () => dialog?.close();
  }, [title]);
  return (
    <dialog ref={ref} className={wide ? "wide" : undefined} aria-labelledby={heading} onCancel={closeDialog}>
      <div className="dialog-head">
        <h2 id={heading}>{title}</h2>
        <button type="button" className="icon" aria-label="Close" onClick={closeDialog}>
          <X />
        </button>
      </div>
      {children}
    </dialog>
  );
}

/** A form that closes when it succeeds. When it fails, it shows why and keeps what was typed. */
export function FormDialog({ title, wide, onSubmit, ...form }: DialogProps & FormProps): ReactNode {
  const submit: FormProps["onSubmit"] = async (values) => {
    const opened = shown.get();
    const said = await onSubmit(values).catch((error: unknown) => {
      if (isRefusal(error, "version_changed")) unsent.set(title, values.typed);
      throw error;
    });
    unsent.delete(title);
    if (shown.get() === opened) closeDialog();
    return said;
  };
  return (
    <Dialog title={title} wide={wide}>
      <Form {...form} onSubmit={submit} />
    </Dialog>
  );
}
