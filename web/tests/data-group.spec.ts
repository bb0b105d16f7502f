import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, shot, test } from "./support";
import { button, downloaded, expectErrors, holder, rowsOf } from "./support/data";

test("someone with one group mends its files as they were saved, and sees nothing of the rest", {
  tag: "@slow",
}, async ({ weir, pageOf }) => {
  const inbox = join(weir.folder, "inbox");
  mkdirSync(inbox);
  writeFileSync(join(inbox, "marked.txt"), "\ufeffone\r\ntwo\r\n");
  // It has as many bytes as it would in UTF-8.
  writeFileSync(join(inbox, "wide.txt"), Buffer.from("\ufeff你好", "utf16le"));
  const flow = await weir.flow(
    "files",
    `processors:
  take: {type: GetFile, properties: {Input Directory: "${inbox}"}, routes: {success: [eu, secret]}}
  secret: {type: SplitJson, properties: {JsonPath Expression: "$.*"}, routes: {split: drop}}
groups:
  eu:
    inputs: {in: parse}
    processors:
      parse: {type: SplitJson, properties: {JsonPath Expression: "$.*"}, routes: {split: hold}}
      hold: ${holder}`,
    { start: true, host: true },
  );
  await expectErrors(weir, flow, 4);
  await weir.call(`POST /flows/${flow}/stop`, {});
  const page = await pageOf("eva", { resource: "flow:files", part: "eu", role: "edit", data: true });
  await page.goto(`${weir.url}/flows/${flow}?drawer=errors&errors.cause=any`);
  const panel = page.getByRole("tabpanel");
  const entries = rowsOf(panel, "Entries");
  await expect(entries).toHaveCount(2);
  await expect(page.getByRole("tab", { name: "Error queue 2" })).toBeVisible();
  await entries.filter({ hasText: "wide.txt" }).click();
  await button(panel, "Edit").click();
  await expect(panel).toContainText("This content cannot be edited here");
  await shot(page, "error-not-editable");
  await button(panel, "Discard").click();

  await entries.filter({ hasText: "marked.txt" }).click();
  await button(panel, "Edit").click();
  await panel.getByRole("textbox", { name: "Content" }).press("ControlOrMeta+Home");
  await page.keyboard.type("zero\n");
  await button(panel, "Retry with changes").click();
  await expect(entries).toHaveCount(1);

  await page.getByRole("tab", { name: "Queue", exact: true }).click();
  await rowsOf(panel, "Queues that hold something").filter({ hasText: "Retries for parse" }).click();
  await rowsOf(panel, "FlowFiles").click();
  const mended = await downloaded(page, panel.getByRole("link", { name: "Download" }));
  expect(String(mended)).toBe("\ufeffzero\r\none\r\ntwo\r\n");
  await shot(page, "queue-retries");

  await button(panel, "Trace").click();
  const graph = panel.getByRole("listbox", { name: "Lineage" });
  await expect(graph.getByRole("option")).toContainText(["out of sight", "Failed", "Replayed"]);
  await expect(graph).not.toContainText(/take|secret/);
  await shot(page, "trace-group");
  await button(panel, "Back to the search").click();
  await expect(rowsOf(panel, "Events").first()).toContainText("parse");
  await expect(panel).not.toContainText("secret");
});
