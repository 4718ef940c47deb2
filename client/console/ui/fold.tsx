import { type ReactNode, useState } from "react";

interface FoldProps {
  summary: ReactNode;
  className?: string;
  open?: boolean;
  children: ReactNode;
}

/** Its content is neither drawn nor fetched until it is opened. */
export function Fold({ summary, className = "", open: initial = false, children }: FoldProps): ReactNode {
  const [open, setOpen] = useState(initial);
  return (
    <details className={`fold ${className}`} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}
