import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { isFromNiFi } from "../src/flow/origin";
import { checkAccess, expect, shot, test } from "./support";
import { canvas, node } from "./support/canvas";
import { answer, chooseFile, editAs, line, openFlow, pasteText, textOf, tool } from "./support/workbench";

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
  await shot(page, "nifi-export");

  await tool(page, /^Undo: Set/).click();
  await tool(page, /^Undo: Import from NiFi/).click();
  await expect(canvas(page).locator("[data-part]")).toHaveCount(3);
  expect(await textOf(weir, flow)).toBe(before);
});

test("an empty flow becomes a dropped file, and a placeholder is cleared", { tag: "@slow" }, async ({ page, weir }) => {
  const flow = await weir.flow("mine");
  await openFlow(page, flow);
  await page.getByRole("button", { name: "Import from NiFi" }).click();
  await expect(page.getByRole("button", { name: "Choose a file" })).toBeFocused();
  const dataTransfer = await page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "flow.json"));
    return dragged;
  }, orders.toString());
  await page.getByText("Or drop it here").dispatchEvent("drop", { dataTransfer });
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
