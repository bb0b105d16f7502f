import { checkAccess, expect, shot, test } from "./support";
import { canvas, chosenNodes, drag, middleOf, node } from "./support/canvas";
import {
  answer,
  chooseFile,
  health,
  line,
  notices,
  openFlow,
  partOf,
  pasteText,
  question,
  textOf,
  tool,
} from "./support/workbench";

test("undo every edit, and say how much an action destroys before it does", async ({ page, weir, faults }) => {
  faults.expectRefusal(409, "/(edits|undo)");
  const flow = await weir.flow("orders", line);
  const placeOfMark = async () => (await partOf(weir, flow, "mark")).at;
  await openFlow(page, flow);
  await expect(tool(page, "Undo")).toBeDisabled();

  const from = await middleOf(node(page, "mark"));
  await drag(page, from, { x: from.x, y: from.y + 100 });
  await expect(tool(page, /^Undo: Move/)).toBeEnabled();
  const moved = await placeOfMark();
  expect(moved.y).toBeGreaterThan(160);
  await page.keyboard.press("d");
  await expect(tool(page, "Undo: Disable mark")).toBeEnabled();
  await shot(page, "workbench");

  // Keys that come faster than the server answers are all taken, in order.
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(tool(page, /^Redo: Move/)).toBeEnabled();
  await expect(tool(page, "Undo")).toBeDisabled();
  expect(await partOf(weir, flow, "mark")).not.toHaveProperty("disabled");
  expect(await placeOfMark()).toEqual({ x: 320, y: 160 });
  await tool(page, "Redo").click();
  await tool(page, "Redo: Disable mark").click();
  await expect(tool(page, "Undo: Disable mark")).toBeEnabled();
  expect(await partOf(weir, flow, "mark")).toMatchObject({ disabled: "true", at: moved });

  await weir.call(`POST /flows/${flow}/run-once`, { step: "make" });
  const queued = async () => (await weir.call(`GET /flows/${flow}/queue?from=make&relationship=success&to=mark`)).count;
  await canvas(page).press("ControlOrMeta+x");
  await expect(question(page)).toContainText(/1 FlowFile.*5 B/);
  await checkAccess(page);
  await shot(page, "workbench-loss");
  await answer(page, "undoing will not bring it back", "Cancel");
  expect(await queued()).toBe(1);
  await canvas(page).press("ControlOrMeta+x");
  await answer(page, "1 FlowFile", "Discard the data");
  await expect(node(page, "mark")).toBeHidden();
  await tool(page, "Undo: Cut mark").click();
  await expect(node(page, "mark")).toBeVisible();
  expect(await queued()).toBe(0);
});

test("work without a mouse: keys start, stop and run once, and a screen reader gets the same outline", async ({
  page,
  weir,
}) => {
  const many = Array.from({ length: 150 }, (_, i) => `      f${i}: ${i < 149 ? `f${i + 1}` : "drop"}\n`).join("");
  const flow = await weir.flow(
    "orders",
    `groups:\n  store:\n    inputs: {in: f0}\n    funnels:\n${many}${line}`.replace("success: drop", "success: store"),
  );
  await openFlow(page, flow);
  // As a Spanish keyboard types it.
  await page.keyboard.press("Control+Alt+[");
  const tree = page.getByRole("tree", { name: "Parts of the flow" });
  const item = (name: string) => tree.getByRole("treeitem", { name: new RegExp(`^${name},`) });
  await expect(tree.getByRole("treeitem")).toHaveText([/^make/, /^mark/, /^log/, /^store/]);
  await expect(item("mark")).toHaveAccessibleDescription(/^success leads to log\..* Takes from make\.$/);
  await expect(item("log")).toHaveAccessibleDescription(/^success leads to store\./);

  await tree.press("ArrowDown");
  await expect(item("make")).toHaveAttribute("aria-selected", "true");
  await expect(tree).toHaveAttribute("aria-activedescendant", await item("make").getAttribute("id"));
  await page.keyboard.press("r");
  await expect(notices(page)).toContainText("make ran once: 0 in, 1 out, 0 failed.");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("s");
  await expect(item("mark")).toHaveAccessibleName(/UpdateAttribute, (Running|Idle)$/);
  await expect(item("make")).toHaveAccessibleName(/Stopped$/);
  await expect(health(page)).toContainText("1 queued");
  await page.keyboard.press("Shift+S");
  await expect(item("mark")).toHaveAccessibleName(/Stopped$/);
  await page.keyboard.press("d");
  await expect(item("mark")).toHaveAccessibleName(/Disabled$/);
  await page.keyboard.press("d");
  await expect(item("mark")).toHaveAccessibleName(/Stopped$/);

  // With nothing chosen, the keys are about the whole flow.
  await page.keyboard.press("Escape");
  await page.keyboard.press("s");
  await expect(item("log")).toHaveAccessibleName(/(Running|Idle)$/);
  await expect(health(page)).toContainText("Healthy");
  await shot(page, "workbench-outline");
  await page.keyboard.press("Shift+S");
  await expect(health(page)).toContainText("Stopped");

  await page.keyboard.press("End");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("End");
  await expect(item("f149")).toHaveAttribute("aria-posinset", "151");
  await expect(item("f149")).toBeInViewport();
  await expect(item("f0")).toHaveCount(0);
  await expect(page.getByRole("navigation", { name: "Path" })).toHaveText("Flowsordersstore");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  await expect(item("store")).toHaveAttribute("aria-expanded", "false");

  await page.keyboard.press("?");
  const help = page.getByRole("dialog", { name: "Keyboard shortcuts" });
  await expect(help).toContainText("Run onceR");
  await expect(help).toContainText("UngroupShift G");
  await checkAccess(page);
  await shot(page, "workbench-keys");
  await page.keyboard.press("Escape");
  await expect(tree).toBeFocused();

  await page.keyboard.press("F6");
  await expect(canvas(page)).toBeFocused();
  await page.keyboard.press("F6");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Close the drawer" }).press("Enter");
  await expect(canvas(page)).toBeFocused();
  for (const key of ["Shift+F6", "Home", "Enter"]) await page.keyboard.press(key);
  await expect(chosenNodes(page)).toHaveAttribute("data-part", "make");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("complementary", { name: "Inspector" }).locator(":focus")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(canvas(page)).toBeFocused();
  await expect(chosenNodes(page)).toHaveAttribute("data-part", "make");
});

const withSecret = `services:
  db:
    type: DBCPConnectionPool
    properties: {Database Connection URL: "mysql://app@127.0.0.1:1/shop", Password: hunter2-hunter2}
${line}`.replace("type: LogAttribute", "type: PutSQL\n    properties: {JDBC Connection Pool: db}");

test("tidy, group and paste: one key lays out, and a copy is text without secrets", async ({ page, weir, faults }) => {
  faults.expectRefusal(422, "/edits");
  const [flow, other] = [await weir.flow("orders", withSecret), await weir.flow("other")];
  const at = async (id: string) => (await partOf(weir, flow, id)).at;
  await openFlow(page, flow);
  await node(page, "mark").click();
  await node(page, "log").click({ modifiers: ["Shift"] });
  await page.keyboard.press("t");
  await expect(tool(page, "Undo: Tidy 2 parts")).toBeEnabled();
  expect(await at("make")).toEqual({ x: 0, y: 0 });
  expect((await at("log")).y).toBe((await at("mark")).y);
  expect((await at("log")).x).toBeGreaterThan((await at("mark")).x + 224);

  await page.keyboard.press("g");
  await expect(node(page, "group")).toHaveAttribute("data-chosen");
  expect(await partOf(weir, flow, "log")).toMatchObject({ group: "group" });
  await page.keyboard.press("Shift+G");
  await expect(chosenNodes(page)).toHaveCount(2);
  expect(await partOf(weir, flow, "log")).toMatchObject({ group: "" });

  await page.keyboard.press("ControlOrMeta+c");
  await expect(notices(page)).toContainText("Copied 2 parts as text, without secrets.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain("type: PutSQL");
  expect(copied).not.toContain("hunter2");
  await page.keyboard.press("ControlOrMeta+d");
  await expect(tool(page, "Undo: Duplicate 2 parts")).toBeEnabled();
  expect((await at("mark-2")).y).toBeGreaterThan((await at("mark")).y + 80);

  await openFlow(page, other);
  await page.keyboard.press("ControlOrMeta+v");
  await expect(chosenNodes(page)).toHaveCount(2);
  await expect(page.getByText("Services that came along: db.")).toBeVisible();
  await shot(page, "workbench-pasted");
  await page.getByRole("button", { name: "Password of db" }).click();
  await expect(page).toHaveURL(/part=service%3Adb/);

  await pasteText(page, "weir: 1\r\nname: x\r\nprocessors:\r\n  typed: {type: LogAttribute}\r\n");
  await expect(node(page, "typed")).toBeVisible();
  await pasteText(page, "weir: 1\nname: x\nlayout: {labels: [{text: Mind the gap, at: [0, 0]}]}\n");
  await expect(chosenNodes(page)).toContainText("Mind the gap");
  await page.keyboard.press("ControlOrMeta+d");
  await expect(tool(page, "Undo: Duplicate a label")).toBeEnabled();
  expect((await textOf(weir, other)).match(/Mind the gap/g)).toHaveLength(2);
  await pasteText(page, "    lone:\n      type: LogAttribute\n");
  await expect(node(page, "lone")).toBeVisible();
  const before = await textOf(weir, other);
  await canvas(page).click({ button: "middle" });
  await pasteText(page, "weir: 1\nname: x\nprocessors:\n\ttabbed: {type: LogAttribute}\n");
  await expect(notices(page)).toContainText("Nothing was pasted: line 4: this line is indented with a tab");
  expect(await textOf(weir, other)).toBe(before);
});

test("an empty canvas opens an example or a file, and an admin allows what uses the machine", async ({
  page,
  weir,
  faults,
}) => {
  faults.expectRefusal(403, "/text");
  faults.expectRefusal(422, "/nifi/import");
  const flow = await weir.flow("mine");
  await page.goto("/");
  await page.getByRole("button", { name: "New flow" }).first().click();
  await page.getByRole("tab", { name: "File" }).click();
  const exported = Buffer.from('\uFEFF{"flowContents": {"name": "old"}}');
  await page
    .getByLabel("Flow file")
    .setInputFiles({ name: "flow.json", mimeType: "application/json", buffer: exported });
  await expect(page.getByLabel("Name of the flow")).toHaveAttribute("placeholder", "old");

  await openFlow(page, flow);
  await expect(tool(page, "Start flow")).toBeDisabled();
  await shot(page, "workbench-empty");
  await page.getByRole("button", { name: "Add a source" }).click();
  await expect(page.getByRole("dialog", { name: "Add" })).toBeVisible();
  await page.keyboard.press("Escape");

  await chooseFile(
    page,
    "Open a flow file",
    "old.xml",
    Buffer.from('<?xml version="1.0"?>\n<template encoding-version="1.3">'),
  );
  await expect(page.getByText("old.xml cannot be imported")).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await chooseFile(page, "Open a flow file", "line.yaml", Buffer.from(`# Kept.\nweir: 1\nname: theirs\n${line}`));
  await expect(node(page, "mark")).toBeVisible();
  expect(await textOf(weir, flow)).toBe(`# Kept.\nweir: 1\nname: mine\n${line}`);
  const dataTransfer = await page.evaluateHandle(() => {
    const dragged = new DataTransfer();
    dragged.items.add(new File(["weir: 1\nname: x\nfunnels: {dropped: drop}\n"], "more.yaml"));
    return dragged;
  });
  await canvas(page).dispatchEvent("drop", { dataTransfer });
  await tool(page, "Undo: Open more.yaml").click();
  await tool(page, "Undo: Open line.yaml").click();

  await page.getByRole("button", { name: "Open an example" }).click();
  await expect(page.getByRole("button", { name: /^sensors/ })).toBeVisible();
  await checkAccess(page);
  await shot(page, "workbench-examples");
  await page.getByRole("button", { name: /^files/ }).click();
  await answer(page, "Let this flow use the server's machine?", "Allow it");
  await expect(tool(page, "Undo: Open files")).toBeEnabled();
  expect((await weir.call(`GET /flows/${flow}`)).flow).toMatchObject({ name: "mine", host: true });

  await tool(page, "More").click();
  await shot(page, "workbench-more");
  await page.getByRole("menuitem", { name: "Take back its use" }).click();
  await answer(page, "wait with their queues", "Take it back");
  const needs = page.getByRole("status").filter({ hasText: "wait until an admin of the server allows it" });
  await expect(needs).toBeVisible();
  await shot(page, "workbench-host");
  await needs.getByRole("button", { name: "Allow it" }).click();
  await answer(page, "can then read and write", "Allow it");
  await expect(needs).toBeHidden();
});
