import { createHmac, randomBytes } from "node:crypto";
import { on, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createClient } from "../../client/sdk/index.ts";
import { newShell } from "../support/cli.ts";

test("muster serve posts a signed webhook from the doorbell's alarm, with no sweep asked for", async () => {
  const key = randomBytes(32);
  const receiver = createServer().listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const requests = on(receiver, "request");
  const received = async (status = 200) => {
    const [request, response] = (await requests.next()).value;
    const body = await text(request);
    response.writeHead(status).end();
    const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature } = request.headers;
    expect(signature).toBe(`v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`);
    return JSON.parse(body);
  };

  const shell = newShell({
    MUSTER_ADMIN_TOKEN: randomBytes(24).toString("hex"),
    MUSTER_WEBHOOK_URL: `http://127.0.0.1:${receiver.address().port}/hook`,
    MUSTER_WEBHOOK_SECRET: `whsec_${key.toString("base64")}`,
  });
  const server = shell.start(["serve", "--port", 0]);
  onTestFinished(async () => {
    server.child.kill();
    await server.done;
    receiver.close();
    shell.remove();
  });
  const [url] = await server.until(/http:\/\/127\.0\.0\.1:\d+(?=\s)/);
  const admin = createClient({ url, token: shell.env.MUSTER_ADMIN_TOKEN });

  expect(await Promise.all([admin.testWebhook(), received()])).toMatchObject([
    { delivered: true, status: 200 },
    { type: "webhook.test" },
  ]);

  const [refused] = await Promise.all([shell.muster(["webhook", "test"]), received(500)]);
  expect(refused.stdout).toContain("Not delivered. The receiver answered 500.");
  expect(refused.code).not.toBe(0);

  const { token } = await admin.createAgent({ name: "w1", role: "worker" });
  await createClient({ url, token }).propose({ title: "Übersetze <b>alles</b>" });
  expect(await received()).toMatchObject({
    type: "attention.added",
    data: { kind: "proposal", title: "Übersetze <b>alles</b>" },
    text: `Muster needs attention (proposal, task 1): Übersetze &lt;b&gt;alles&lt;/b&gt; — w1 proposed it.\n${url}/tasks/1`,
  });
});
