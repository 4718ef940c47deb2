import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent, ReactNode } from "react";
import { refresh } from "../board/cache.ts";
import { errorText } from "./format.ts";
import { toast } from "./toasts.tsx";
import { Values } from "./values.ts";

export interface FormProps {
  submit: string;
  danger?: boolean;
  /** Text that it returns is announced. */
  onSubmit: (values: Values) => Promise<unknown>;
  /** Esc calls it. For a form outside a dialog. */
  onCancel?: () => void;
  children: ReactNode;
}

function submitOnModifiedEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

export function Form({ submit, danger, onSubmit, onCancel, children }: FormProps): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (values: Values) => onSubmit(values),
    onSettled: async (said) => {
      await refresh();
      if (typeof said === "string") toast(said);
    },
  });
  return (
    <form
      onKeyDown={(event) => (event.key === "Escape" ? onCancel?.() : submitOnModifiedEnter(event))}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(new Values(event.currentTarget));
      }}
    >
      <div className="form-body">{children}</div>
      <div className="form-foot">
        {error && (
          <p role="alert" className="prose error">
            {errorText(error)}
          </p>
        )}
        <button type="submit" className={danger ? "danger" : "primary"} aria-busy={isPending}>
          {submit}
        </button>
      </div>
    </form>
  );
}
