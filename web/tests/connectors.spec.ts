import { checkAccess, expect, shot, test } from "./support";
import { canvas, node, port } from "./support/canvas";
import { apply, button, control, field, inspector } from "./support/inspector";

const connectors = `processors:
  listen: {type: ListenHTTP, properties: {Listening Port: 8081}, routes: {success: call}}
  call:
    type: InvokeHTTP
    properties: {HTTP URL: "http://127.0.0.1:1/orders/\${id}"}
    routes: {Response: hold, No Retry: run}
  hold: {type: Wait, properties: {Release Signal Identifier: "\${id}"}, routes: {success: store, wait: hold, expired: errors}}
  store: {type: PutS3Object, properties: {Bucket: orders}}
  run: {type: ExecuteStreamCommand, properties: {Command Path: sort}, routes: {output stream: upload}}
  upload: {type: PutSFTP, properties: {Hostname: 127.0.0.1, Username: orders}}
  find: {type: GetMongo, properties: {Mongo Database Name: shop, Mongo Collection Name: orders}, routes: {success: store}}
`;

const kept = (page) => page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));

test("a connector's form keeps its secrets whole and unseen", async ({ page, weir }) => {
  const flow = await weir.flow("orders", connectors, { host: true });
  const panel = inspector(page);
  const text = async () => JSON.stringify(await weir.call(`GET /flows/${flow}/text`));
  await page.goto(`/flows/${flow}?part=call`);
  await expect(port(page, "call", "No Retry")).toBeVisible();

  await test.step("a header that sounds like a secret is one from the first key", async () => {
    for (const [name, value] of [
      ["Authorization", "correct horse"],
      ["X-Region", "plain"],
    ]) {
      await field(panel, "properties.").getByRole("textbox").fill(name);
      await page.keyboard.press("Enter");
      await control(panel, name).fill(value);
    }
    await expect(control(panel, "Authorization")).toHaveAttribute("type", "password");
    await expect.poll(() => kept(page)).toContain("plain");
    expect(await kept(page)).not.toContain("horse");
    await shot(page, "connector-headers");
    await checkAccess(page);
    await apply(page);
    expect(await text()).not.toContain("horse");
  });

  await test.step("a password in the URL is refused, and not stored as text", async () => {
    await control(panel, "HTTP URL").fill("http://ann:staple22@127.0.0.1:1/");
    await expect(control(panel, "HTTP URL")).toHaveAccessibleDescription(/cannot have a password/);
    await shot(page, "connector-url");
    await apply(page);
    expect(await text()).not.toContain("staple22");
  });

  await test.step("a pasted key keeps its lines", async () => {
    const key = "-----BEGIN KEY-----\nc2VjcmV0\n-----END KEY-----\n";
    await page.goto(`/flows/${flow}?part=upload`);
    await panel.getByLabel("Find a property").fill("private key");
    await page.evaluate((copied) => navigator.clipboard.writeText(copied), key);
    await control(panel, "Private Key").focus();
    const sent = page.waitForRequest((request) => !!request.postData()?.includes(JSON.stringify(key)));
    await page.keyboard.press("ControlOrMeta+v");
    await apply(page);
    await sent;
  });

  await test.step("a query is JSON, with several lines", async () => {
    await page.goto(`/flows/${flow}?part=find`);
    await control(panel, "Query").pressSequentially("1\n2");
    await expect(control(panel, "Query")).toHaveValue("1\n2");
    await expect(button(panel, /large/i)).toBeVisible();
  });
});

test("connectors are found by plain words, and each has a form", { tag: "@slow" }, async ({ page, weir }) => {
  const flow = await weir.flow("orders", connectors, { host: true });
  for (const part of ["listen", "call", "hold", "store", "find", "run"]) {
    await page.goto(`/flows/${flow}?part=${part}`);
    await expect(node(page, part)).toBeVisible();
    await expect(inspector(page).locator("[data-field^=properties]").first()).toBeVisible();
    await shot(page, `connector-${part}`);
  }
  await canvas(page).focus();
  await page.keyboard.press("a");
  const box = page.getByRole("dialog", { name: "Add" });
  for (const [typed, type] of [
    ["unzip", "UnpackContent"],
    ["curl", "InvokeHTTP"],
    ["webhook", "ListenHTTP"],
    ["write", "PutS3Object"],
  ]) {
    await box.getByRole("combobox").fill(typed);
    await expect(box).toContainText(type);
  }
  await shot(page, "connector-search");
});
