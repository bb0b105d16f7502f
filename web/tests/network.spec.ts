import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkAccess, expect, test } from "./support";
import { chosenNodes, node } from "./support/canvas";
import { startProxy } from "./support/proxy";
import { editAs, health, line, notices, openFlow, tool, yamlText } from "./support/workbench";

test("the application works under a proxy's path prefix, and copies over plain HTTP", { tag: "@slow" }, async ({
  browser,
  weir,
  faults,
}) => {
  const flow = await weir.flow("orders", line, { start: true });
  await weir.call("POST /users", { name: "ana" });
  await weir.call("PUT /grants", { user: "ana", resource: "server", role: "edit" });
  const { pathname, search } = new URL((await weir.call("POST /users/ana/link", {})).url);
  const url = "http://weir.test/tools/weir";
  using proxy = await startProxy(weir.url, new URL(url).pathname);
  writeFileSync(join(weir.folder, "weir.yaml"), `url: ${url}\nproxy: 127.0.0.1\n`);
  await weir.kill();
  await weir.start("--config", "weir.yaml");

  await using context = await browser.newContext({ proxy: { server: proxy.server } });
  const page = await context.newPage();
  faults.watch(page, url);
  await page.goto(url + pathname + search);
  await page.getByRole("link", { name: "orders" }).click();
  await expect(health(page)).toContainText("Healthy");
  await node(page, "mark").click();
  await page.getByRole("tab", { name: "YAML" }).click();
  await expect(page).toHaveURL(`${url}/flows/${flow}?part=mark&drawer=yaml`);
  await page.reload();
  await expect(yamlText(page)).toContainText("region: north");

  expect(await page.evaluate("isSecureContext")).toBe(false);
  await node(page, "log").click();
  await page.keyboard.press("ControlOrMeta+c");
  await expect(notices(page)).toContainText("Copied log");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(chosenNodes(page)).toHaveAttribute("data-part", "log-2");
  await checkAccess(page);

  await page.getByRole("link", { name: "Flows" }).click();
  await expect(page).toHaveURL(`${url}/`);
  await page.getByRole("button", { name: "ana" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  faults.expectRefusal(401, "/me");
  await expect(page.getByRole("heading", { name: "Sign in to Weir" })).toBeVisible();
  expect(proxy.strays).toEqual([]);
});

test("more windows than the browser has connections all stay live, and can edit", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
}) => {
  const flow = await weir.flow("orders", line);
  for (let opened = 0; opened < 6; opened++) {
    const other = await page.context().newPage();
    faults.watch(other, weir.url);
    await other.goto("/");
    await expect(other.getByRole("link", { name: "orders" })).toBeVisible();
  }
  await openFlow(page, flow, "?part=mark");
  await page.keyboard.press("d");
  await expect(tool(page, "Undo: Disable mark")).toBeEnabled();
  await editAs(weir, flow, "From elsewhere", { op: "rename", id: "log", name: "note" });
  await expect(node(page, "note")).toBeVisible();
  await expect(health(page)).toContainText("Stopped");
});
