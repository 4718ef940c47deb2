// The one Node API that the Worker uses: rules are synchronous, and Web Crypto is not.
declare module "node:crypto" {
  export function hash(algorithm: "sha256", data: string, encoding: "base64url"): string;
}
