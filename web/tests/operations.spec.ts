import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { checkAccess, expect, shot, test } from "./support";
import { fanning, jamming, rejecting } from "./support/troubles";

const storing = (url: string) => `
services:
  json: {type: JsonTreeReader}
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: "${url}"}}
  elsewhere: {type: DBCPConnectionPool, properties: {Database Connection URL: "${url}_missing"}}
  unfinished: {type: DBCPConnectionPool}
processors:
  make: {type: GenerateFlowFile, routes: {success: store}}
  store:
    type: PutDatabaseRecord
    properties: {Record Reader: json, Database Connection Pooling Service: db, Statement Type: INSERT, Table Name: t}
`;

test("the services of all flows are listed, tested, disabled and opened", { tag: "@slow" }, async ({
  page,
  weir,
  mariadb,
}) => {
  const flow = await weir.flow("orders", storing(mariadb.url));
  await page.goto("/services");
  const row = (name: string) => page.getByRole("row", { name: new RegExp(`^${name} `) });
  await expect(page.locator("tbody tr").first()).toContainText(/unfinished.*Invalid.*Database Connection URL/);
  await page.getByRole("button", { name: "Test db" }).click();
  await expect(row("db")).toContainText("The test passed.");
  await page.getByRole("button", { name: "Test elsewhere" }).click();
  await expect(row("elsewhere")).toContainText("Unknown database");

  await page.getByRole("button", { name: "Disable db" }).click();
  await expect(page.getByRole("alertdialog")).toContainText("These wait until it is enabled again: store.");
  await page.getByRole("alertdialog").getByRole("button", { name: "Disable" }).click();
  await expect(row("db")).toContainText("Disabled");
  expect((await weir.call(`GET /flows/${flow}/text`)).text).toContain("disabled: true");
  await shot(page, "services");
  await checkAccess(page);
  await page.getByRole("button", { name: "Enable db" }).click();
  await expect(row("db")).toContainText("Enabled");

  await page.getByRole("searchbox").fill("jsontree");
  await expect(page.locator("tbody tr")).toHaveCount(1);
  await page.getByRole("link", { name: "json" }).click();
  await expect(page.getByRole("complementary", { name: "Inspector" })).toContainText("JsonTreeReader");
});

test("a resource group is made, given a flow, changed and deleted", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
}) => {
  faults.expectRefusal(422, "/resource-groups");
  const flow = await weir.flow("orders", jamming);
  const groupOfFlow = async () => (await weir.call(`GET /flows/${flow}/resource-group`)).resourceGroup;
  await page.goto("/resource-groups");
  await page.getByRole("button", { name: "New resource group" }).click();
  await page.getByLabel("Name").fill("bulk");
  await page.getByLabel("Cap").fill("two");
  await page.getByLabel("Flows").selectOption({ label: "orders" });
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page.getByLabel("Cap")).toHaveAccessibleDescription(/Type a whole number/);
  await page.getByLabel("Cap").fill(" 2 ");
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page.getByRole("row", { name: /^bulk 2 .*orders/ })).toBeVisible();
  expect(await groupOfFlow()).toBe("bulk");

  await page.getByRole("button", { name: "Edit bulk" }).click();
  await page.getByLabel("Reserve").fill("3");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByLabel("Reserve")).toHaveAttribute("aria-invalid", "true");
  await shot(page, "resource-groups");
  await checkAccess(page);
  await page.getByLabel("Reserve").fill("1");
  await page.getByRole("button", { name: "Remove orders" }).click();
  const theirs = await weir.flow("payroll");
  await weir.call(`PUT /flows/${theirs}/resource-group`, { resourceGroup: "bulk" });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /^bulk 2 1 / })).toBeVisible();
  expect(await groupOfFlow()).toBe("");
  expect((await weir.call("GET /resource-groups")).resourceGroups[0].flows).toEqual([theirs]);

  await page.getByRole("button", { name: "Edit bulk" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("All flows share all workers")).toBeVisible();
});

test("an alert fires and is listed, and its flow's rules, webhook and muting are set", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
}) => {
  faults.expectRefusal(422, "/alerting");
  const heard: { body: string; signature: string }[] = [];
  const listener = createServer(async (request, reply) => {
    heard.push({ body: await text(request), signature: String(request.headers["weir-signature"]) });
    reply.end();
  }).unref();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const flow = await weir.flow("orders", rejecting, { start: true });
  await weir.flow("fan", fanning, { start: true });
  await weir.call("PUT /flows/fan/alerting", { revision: 0, rules: [{ kind: "queue-full", for: "0 sec" }] });

  await page.goto(`/alerts?tab=settings&flow=${flow}`);
  await page.getByLabel("No data comes", { exact: true }).check();
  await page.getByLabel("No data comes: for").fill("soon");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByLabel("No data comes: for")).toHaveAttribute("aria-invalid", "true");
  await page.getByLabel("No data comes: for").fill("20 min");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("The alert settings are saved.")).toBeVisible();
  expect((await weir.call(`GET /flows/${flow}/alerting`)).rules).toEqual([{ kind: "silence", for: "20 min" }]);

  await page.getByRole("button", { name: "Add a webhook" }).click();
  await page.getByLabel("Name").fill("chat");
  await page.getByLabel("URL").fill(`http://127.0.0.1:${(listener.address() as AddressInfo).port}/hook`);
  await page.getByLabel("Signing secret").fill("hunter2");
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByText(/The test reached .*chat/)).toBeVisible();
  const { body, signature } = heard.find((message) => JSON.parse(message.body).alerts[0].news === "test");
  const [, seconds, digest] = signature.match(/^t=(\d+),v1=(\w+)$/);
  expect(digest).toBe(createHmac("sha256", "hunter2").update(`${seconds}.${body}`).digest("hex"));
  listener.close();

  await page.getByRole("button", { name: "Mute" }).click();
  await expect(page.getByText("All alerts: muted by admin until")).toBeVisible();
  await shot(page, "alert-settings");
  await checkAccess(page);

  await page.getByRole("tab", { name: "Firing" }).click();
  const alert = page.getByRole("row", { name: /^Error queue/ });
  await expect(alert).toContainText(/the error queue holds \d entr.*Muted/, { timeout: 30_000 });
  await shot(page, "alerts");
  await checkAccess(page);
  await page.getByLabel("Flow", { exact: true }).selectOption({ label: "All flows" });
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(page.locator("tbody tr")).toHaveCount(101);
  await alert.getByRole("link", { name: "orders" }).click();
  await expect(page.getByRole("tabpanel", { name: /^Error/ })).toBeVisible();
});

test("someone with rights on one flow, or on one group of it, is refused nothing", { tag: "@slow" }, async ({
  weir,
  pageOf,
}) => {
  const grouped = `${rejecting}groups:
  inner:
    variables: {region: north}
    services: {json: {type: JsonTreeReader}}
    processors:
      tick: {type: GenerateFlowFile, schedule: 1 hour, routes: {success: drop}}
`;
  const flow = await weir.flow("orders", grouped, { start: true });
  await weir.flow("payroll", jamming);
  for (const part of [undefined, "inner"]) {
    const page = await pageOf(`viewer-${part ?? "all"}`, { role: "view", resource: `flow:${flow}`, part });
    const open = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
    await page.goto(weir.url);
    await expect(page.locator("tbody tr")).toHaveText([/orders/]);
    await expect(page.getByRole("button", { name: /New flow|Stop orders/ })).toHaveCount(0);
    await open("Services");
    await expect(page.locator("tbody tr")).toHaveText([/json.*Not used$/]);
    await open("Parameters");
    await page.getByLabel("Group").selectOption({ label: "inner" });
    await expect(page.getByRole("region", { name: "Variables" })).toContainText("north");
    await open("Alerts");
    await page.getByRole("tab", { name: "Settings" }).click();
    await expect(part ? page.getByText("need the right to view") : page.getByLabel("Has failed: for")).toBeVisible();
    await expect(page.getByRole("button", { name: "Save" })).toHaveCount(0);
    await open("Flows");
    await page.getByRole("button", { name: "More for orders" }).click();
    await page.getByRole("menuitem", { name: "Charts" }).click();
    await expect(page.getByRole("figure", { name: "FlowFiles" })).toContainText(/latest|Nothing has been recorded/);
    await page.getByRole("tab", { name: "Bulletins" }).click();
    const bulletins = page.getByRole("tabpanel", { name: "Bulletins" });
    await expect(bulletins).toContainText(part ? "No warnings or errors" : "This needs the right to see data");
  }
});
