import "./no-eval.ts";
import "@fontsource-variable/inter/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/content.css";
import "./styles/pages.css";
import "./styles/work.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { cache } from "./board/cache.ts";
import { takeLinkCode } from "./board/session.ts";
import { App, NeedsHttps } from "./shell/app.tsx";
import { applyTheme } from "./shell/theme.ts";

applyTheme();
takeLinkCode();
// A link opened in a tab that already shows the console changes only the fragment.
window.addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    {/* In a transition, the page just left would keep its keys for a moment. */}
    <BrowserRouter useTransitions={false}>{isSecureContext ? <App /> : <NeedsHttps />}</BrowserRouter>
  </QueryClientProvider>,
);
