import open from "open";
import { SIGN_IN_ROUTES, type SignInLink } from "../../worker/protocol/sign-in.ts";
import { send } from "../sdk/transport.ts";

/** An opener that is still running after this long has become the browser. */
const OPENER_MS = 2_000;

/** A link that signs a browser in as this token's agent, once. */
export async function signInLink({ url, token }: { url: string; token: string }): Promise<SignInLink> {
  const link = (await send({ url, token, retries: 2 }, SIGN_IN_ROUTES.link, {})) as SignInLink;
  // Only the code is taken from the reply: the address that is opened is the one that the user gave.
  return { ...link, url: new URL(`/${new URL(link.url).hash}`, url).href };
}

/** Opens an address in `$BROWSER` or the default browser, and says whether that seemed to work. */
export async function openBrowser(url: string): Promise<boolean> {
  const { BROWSER } = process.env;
  const child = await open(url, BROWSER ? { app: { name: BROWSER } } : {}).catch(() => undefined);
  if (!child || child.exitCode !== null) return child?.exitCode === 0;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, OPENER_MS, true);
    const end = (opened: boolean): void => {
      clearTimeout(timer);
      resolve(opened);
    };
    child.on("error", () => end(false)).on("exit", (code) => end(code === 0));
  });
}
