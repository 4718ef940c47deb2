import { UserError } from "./user-error.ts";

/** A proxy cannot reach this machine's own board, and must not see its tokens. */
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function variable(name: string): string {
  return (process.env[name.toLowerCase()] || process.env[name] || "").trim();
}

function proxyUrl(name: string): string {
  const value = variable(name);
  // curl takes a bare `host:port`, so people write one.
  const url = value === "" || value.includes("://") ? value : `http://${value}`;
  if (url === "" || /^(https?|socks5?):$/.test(URL.parse(url)?.protocol ?? "")) return url;
  // The value may hold a password.
  throw new UserError(`${name} is not the address of a proxy, such as http://proxy.example:3128.`);
}

/** Whether Muster has a proxy to apply. With NODE_USE_ENV_PROXY, as in a sandbox, Node applies it to every address. */
function hasProxy(): boolean {
  return process.env.NODE_USE_ENV_PROXY !== "1" && Boolean(variable("HTTP_PROXY") || variable("HTTPS_PROXY"));
}

export function mayNeedProxy(url: string): boolean {
  return hasProxy() && !LOOPBACK.includes(new URL(url).hostname);
}

/** Makes `fetch` follow HTTP_PROXY, HTTPS_PROXY and NO_PROXY. It loads nothing unless a proxy is set. */
export async function followProxyVariables(): Promise<void> {
  if (!hasProxy()) return;
  const settings = {
    httpProxy: proxyUrl("HTTP_PROXY"),
    httpsProxy: proxyUrl("HTTPS_PROXY"),
    noProxy: [variable("NO_PROXY"), ...LOOPBACK].join(","),
  };
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici");
  setGlobalDispatcher(new EnvHttpProxyAgent(settings));
}
