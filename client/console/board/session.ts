import { SIGN_IN_ROUTES, type SignInInput } from "../../../worker/protocol/sign-in.ts";
import { type Agent, isRefusal, type Output } from "../../sdk/index.ts";
import { send } from "../../sdk/transport.ts";
import { dropDrafts } from "../work/drafts.ts";
import { forgetViewer } from "./cache.ts";
import { board, connection, PROOF_KEY } from "./client.ts";

let linkCode: string | undefined;

/** Takes a one-time link's code out of the address, before anything else reads it. */
export function takeLinkCode(): void {
  linkCode = /^#code=(.+)$/.exec(location.hash)?.[1];
  if (linkCode) history.replaceState(null, "", location.pathname + location.search);
}

export async function signIn(input: SignInInput): Promise<Agent> {
  if (!localStorage.getItem(PROOF_KEY)) localStorage.setItem(PROOF_KEY, crypto.randomUUID());
  return ((await send(connection, SIGN_IN_ROUTES.signIn, input)) as Output<"whoami">).agent;
}

export async function signOut(): Promise<void> {
  await send(connection, SIGN_IN_ROUTES.signOut, {});
  localStorage.removeItem(PROOF_KEY);
  dropDrafts();
  forgetViewer();
}

/** Who is signed in, by a link if one was followed; null when nobody is. */
export async function findViewer(): Promise<Agent | null> {
  const code = linkCode;
  linkCode = undefined;
  if (code) return signIn({ code });
  if (!localStorage.getItem(PROOF_KEY)) return null;
  try {
    return (await board.whoami()).agent;
  } catch (error) {
    if (isRefusal(error, "unauthenticated")) return null;
    throw error;
  }
}
