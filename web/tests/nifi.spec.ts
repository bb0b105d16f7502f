import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { isFromNiFi } from "../src/flow/origin";
import { checkAccess, expect, shot, test } from "./support";
import { canvas, node } from "./support/canvas";
import { answer, chooseFile, editAs, line, notices, openFlow, pasteText, textOf, tool } from "./support/workbench";

const orders = readFileSync(join(import.meta.dirname, "../../internal/server/nifi/testdata/orders.json"));

const part = (page: Page, title: string) => page.getByRole("region", { name: title });
const inspector = (page: Page) => page.getByRole("complementary", { name: "Inspector" });

test("a NiFi instance is previewed, decrypted and imported, and its report is worked through", async ({
  page,
  weir,
  faults,
}) => {
  faults.expectRefusal(422, "/nifi/import");
  await page.goto("/");
  await shot(page, "nifi-welcome");
  await page.getByRole("link", { name: "Import from NiFi" }).click();
  await shot(page, "nifi-choose");
  await chooseFile(page, "Choose a file", "flow.json", orders.subarray(0, 900));
  await expect(page.getByRole("alert")).toContainText("flow.json cannot be imported");
  await chooseFile(page, "Another file", "flow.json.gz", gzipSync(orders));
  await expect(part(page, "Did not carry over")).toContainText("enrich");
  await expect(part(page, "Missing from the file")).toContainText("shop");
  await checkAccess(page);
  await shot(page, "nifi-preview");
  expect((await weir.call("GET /flows")).flows).toEqual([]);

  const key = page.getByLabel("NiFi's sensitive-properties key");
  await key.fill("some other long key");
  await key.press("Enter");
  await expect(key).toHaveAttribute("aria-invalid", "true");
  await key.fill("the key of this test");
  await key.press("Enter");
  await expect(page.getByText("The key fits")).toBeVisible();
  await expect(part(page, "Missing from the file")).toBeHidden();
  await page.getByRole("button", { name: "Import", exact: true }).click();

  await expect(node(page, "enrich")).toHaveAccessibleName("enrich, Enrich, Placeholder");
  await expect(node(page, "make")).toHaveAttribute("data-state", "stopped");
  await expect(part(page, "Uses the server's machine")).toContainText("files/read");
  await part(page, "Did not carry over").getByRole("button", { name: "enrich" }).click();
  await expect(inspector(page).getByRole("region", { name: "Placeholder" })).toContainText("Enrich");
  await expect(inspector(page).getByRole("textbox", { name: "Model" })).toHaveValue("large");
  await checkAccess(page);
  await shot(page, "nifi-placeholder");

  await inspector(page).getByRole("button", { name: "Change the type" }).click();
  await page.keyboard.type("LogAttribute");
  await page.keyboard.press("Enter");
  await answer(page, "Make enrich a LogAttribute?", "Change the type");
  await expect(node(page, "enrich")).toHaveAccessibleName("enrich, LogAttribute, Stopped");
  await expect(part(page, "Did not carry over")).toContainText("Put right");
  const text = await textOf(weir, "orders");
  expect(text).toContain("Log prefix: orders");
  expect(text).not.toMatch(/Model|Placeholder|swordfish/);
});

test("a NiFi flow is pasted into a running one, arrives stopped, gets its secret, and is undone", async ({
  page,
  weir,
}) => {
  const flow = await weir.flow("home", line, { start: true });
  const before = await textOf(weir, flow);
  await openFlow(page, flow);
  await pasteText(page, orders.toString());
  await page.getByLabel("Name of the group").fill("shop");
  await shot(page, "nifi-paste");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(node(page, "shop")).toBeVisible();

  const missing = part(page, "Missing from the file");
  await missing.getByLabel("Secret for").fill("typed afterwards");
  await shot(page, "nifi-report");
  await missing.getByRole("button", { name: "Save" }).click();
  await expect(missing.locator("summary")).toContainText("Put right");
  await page.reload();
  await part(page, "Did not carry over").getByRole("button", { name: "enrich" }).click();
  await expect(node(page, "make")).toHaveAttribute("data-state", "stopped");
  expect((await weir.call(`GET /flows/${flow}`)).flow.state).toBe("running");

  await tool(page, "More").click();
  await page.getByRole("menuitem", { name: "Export to NiFi" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download the definition" }).click();
  const definition = readFileSync(await (await download).path(), "utf8");
  expect(JSON.parse(definition).flowContents.processGroups[0].name).toBe("shop");
  expect(definition).not.toContain("typed afterwards");
  await expect(page.getByText("NiFi has all that this flow uses")).toBeHidden();
  await shot(page, "nifi-export");

  await tool(page, /^Undo: Set/).click();
  await tool(page, /^Undo: Import from NiFi/).click();
  await expect(canvas(page).locator("[data-part]")).toHaveCount(3);
  expect(await textOf(weir, flow)).toBe(before);
  await tool(page, /^Redo/).click();
  await expect(node(page, "enrich")).toBeVisible();
  await expect(node(page, "make")).toHaveAttribute("data-state", "stopped");
  expect((await weir.call(`GET /flows/${flow}`)).flow.host).toBeFalsy();
});

/** An instance of NiFi 1, whose password has the key `otter-on-the-weir`, and whose queue has no limits. */
const instance = `<?xml version="1.0" encoding="UTF-8"?>
<flowController encoding-version="1.4"><rootGroup><id>root</id><name>Drop box</name>
  <processor><id>a</id><name>List</name><position x="0" y="0"/><class>org.apache.nifi.processors.standard.ListFile</class>
    <scheduledState>RUNNING</scheduledState><property><name>Input Directory</name><value>in</value></property></processor>
  <processor><id>b</id><name>Send</name><position x="0" y="300"/><class>com.acme.Send</class>
    <comment>&lt;img src=x&gt;</comment><autoTerminatedRelationship>success</autoTerminatedRelationship>
    <property><name>Password</name>
      <value>enc{e9b6103c13530b90f618c81053ff6b6b15211bb9b1399f2324428468746d0b7d35ebd3f95e19a1f3a08147d2866a9b90}</value></property>
    <property><name>Use Default Credentials</name><value>false</value></property></processor>
  <connection><id>c</id><sourceId>a</sourceId><destinationId>b</destinationId><relationship>success</relationship>
    <maxWorkQueueSize>0</maxWorkQueueSize><maxWorkQueueDataSize>0 MB</maxWorkQueueDataSize></connection>
</rootGroup></flowController>`;

async function drop(target: Locator, name: string, bytes: Buffer) {
  const dataTransfer = await target.page().evaluateHandle(
    (file) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([new Uint8Array(file.bytes)], file.name));
      return dragged;
    },
    { name, bytes: [...bytes] },
  );
  await target.dispatchEvent("drop", { dataTransfer });
}

test("the overview takes a pasted or dropped flow.xml, and a position is ticked by hand", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
}) => {
  faults.expectRefusal(422, "/nifi/import");
  await page.goto("/");
  const offer = page.getByRole("link", { name: "Import from NiFi" });
  await drop(offer, "notes.txt", Buffer.from("milk, eggs"));
  await expect(notices(page)).toContainText("not one of NiFi's files");
  await page.evaluate((text) => navigator.clipboard.writeText(text), instance.slice(0, 500));
  await page.keyboard.press("ControlOrMeta+v");
  await expect(page.getByRole("alert")).toContainText(/Pasted text cannot be imported.*cut off/);
  await expect(page.getByText("not one of NiFi's files")).toBeHidden();
  await shot(page, "nifi-cut");
  await page.getByRole("button", { name: "Cancel" }).click();

  await drop(offer, "<b>flow.xml.gz", gzipSync(instance));
  await expect(page.getByRole("heading", { name: "<b>flow.xml.gz" })).toBeVisible();
  const key = page.getByLabel("NiFi's sensitive-properties key");
  await key.fill("heron-on-the-weir");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(key).toHaveAttribute("aria-invalid", "true");
  await shot(page, "nifi-wrong-key");
  await key.fill("nifi.sensitive.props.key=otter-on-the-weir");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(node(page, "send")).toHaveAttribute("data-placeholder");
  expect((await weir.call("GET /flows/drop-box")).flow.state).toBe("stopped");
  const text = await textOf(weir, "drop-box");
  expect(text).toMatch(/Use Default Credentials: "?false/);
  expect(text).not.toMatch(/sécret|enc\{/);

  const positions = part(page, "Positions to carry over");
  await expect(page.getByText("1 source has yet to be moved")).toBeVisible();
  await positions.scrollIntoViewIfNeeded();
  await shot(page, "nifi-position");
  await positions.getByRole("button", { name: "Mark as done" }).click();
  await expect(positions.locator("summary")).toContainText("Put right");
  await tool(page, "Undo: Mark as done: list").click();
  await expect(positions.locator("summary")).not.toContainText("Put right");

  await node(page, "list").click();
  await inspector(page).getByRole("button", { name: /send/ }).first().click();
  await expect(inspector(page).getByRole("textbox", { name: "Most FlowFiles" })).toHaveValue("none");
  await shot(page, "nifi-no-limit");
});

test("an empty flow becomes a dropped file, and a placeholder is cleared", { tag: "@slow" }, async ({ page, weir }) => {
  const flow = await weir.flow("mine");
  await openFlow(page, flow);
  await page.getByRole("button", { name: "Import from NiFi" }).click();
  await expect(page.getByRole("button", { name: "Choose a file" })).toBeFocused();
  await drop(page.getByText("Or drop it here"), "flow.json", orders);
  await page.getByLabel("Secret for").fill("typed before");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(node(page, "store")).toHaveAttribute("data-state", "stopped");
  await expect(node(page, "make")).toBeInViewport();

  await editAs(weir, flow, "Hold it", { op: "set", id: "make", placeholder: "it kept state in NiFi" });
  await expect(node(page, "make")).toHaveAttribute("data-placeholder");
  await node(page, "make").click();
  await inspector(page).getByRole("button", { name: "Clear the placeholder" }).click();
  await answer(page, "it kept state in NiFi", "Clear the placeholder");
  await expect(node(page, "make")).toHaveAttribute("data-state", "stopped");
  await page.getByRole("button", { name: "Put the report away" }).click();
  await expect(page.getByText("No report of an import")).toBeVisible();
});

test("the long names that NiFi allows hide neither a part's own name nor its state", { tag: "@slow" }, async ({
  page,
  weir,
}) => {
  const long = "A name that says all that there is to say of it";
  const step = { identifier: "s", name: "Last", type: "com.acme.Enrich" };
  const nest = (depth: number): object => ({
    identifier: `g${depth}`,
    name: long,
    ...(depth > 0 ? { processGroups: [nest(depth - 1)] } : { processors: [step] }),
  });
  const controllerServices = [{ identifier: "c", name: long, type: "com.acme.Cache" }];
  const file = JSON.stringify({ flowContents: { ...nest(4), controllerServices } });
  const { flow } = await weir.call("POST /nifi/import", { base64: btoa(file) });
  await openFlow(page, flow, "?drawer=nifi");
  const name = part(page, "Did not carry over").getByText("/last");
  await name.scrollIntoViewIfNeeded();
  expect(await name.evaluate((shown) => shown.scrollWidth - shown.clientWidth)).toBe(0);
  const row = inspector(page).getByRole("list", { name: "Services" });
  const [left, right] = [
    await row.getByText("a-name-that").boundingBox(),
    await row.getByText("Disabled").boundingBox(),
  ];
  expect(left && right && left.x + left.width <= right.x).toBe(true);
  await shot(page, "nifi-long-names");
});

test("NiFi's files are told from Weir's, which may name NiFi's classes", () => {
  const ofNiFi = [
    ' \n<?xml version="1.0"?><template>',
    '{"weir": 1, "flowContents" : {}}',
    '\uFEFF{"processors": [{"type": "org.apache.nifi.processors.standard.LogAttribute"}]}',
    "# An agent.\r\nMiNiFi Config Version: 3\r\n",
    "Flow Controller:\n  name: agent\n",
  ];
  const others = [
    "weir: 1\nprocessors:\n  a: {type: org.apache.nifi.processors.standard.LogAttribute}\n",
    'weir: 1\nprocessors:\n  a:\n    properties:\n      Text: |\n        {"flowContents": {}}\n',
    '{"weir": 1, "processors": {"a": {"type": "org.apache.nifi.Old"}}}',
    "  a: {type: org.apache.nifi.Old}\n",
  ];
  expect([...ofNiFi, ...others].filter(isFromNiFi)).toEqual(ofNiFi);
});
