import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { checkAccess, expect, shot, test } from "./support";
import { canvas, chosenNodes, node } from "./support/canvas";
import { control, draftBar, inspector } from "./support/inspector";
import {
  chooseFile,
  health,
  line,
  notices,
  openFlow,
  textOf,
  typeAfter,
  yamlPanel,
  yamlText,
} from "./support/workbench";

test("the YAML view stays in step with the drawing, and is checked while typing", async ({ page, weir, faults }) => {
  faults.expectRefusal(422, "/text");
  faults.expectRefusal(422, "/nifi/import");
  const flow = await weir.flow("orders", line);
  const panel = yamlPanel(page);
  const check = panel.getByRole("region", { name: "Check of the text" });
  await openFlow(page, flow, "?drawer=yaml");
  await node(page, "log").click();
  await expect(panel.locator(".cm-chosen").first()).toHaveText("  log:");
  await expect(panel.locator(".cm-chosen").last()).toBeInViewport();
  await page.keyboard.press("d");
  await expect(panel.locator(".cm-chosen", { hasText: "disabled: true" })).toBeVisible();
  await shot(page, "yaml");
  await panel.getByRole("button", { name: "Download" }).press("Tab");
  await expect(panel.getByText("Esc, then Tab, leaves the text")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(yamlText(page)).not.toBeFocused();
  await expect(panel).toContainText("In step with the drawing");

  await typeAfter(page, "region: north", "-east\n    wrokers: 2");
  await expect(chosenNodes(page)).toHaveAttribute("data-part", "mark");
  await expect(check).toContainText(/This cannot be applied\s*Line \d+ unknown key "wrokers"; did you mean "workers"/);
  await expect(panel.locator(".cm-lintRange-error")).toContainText(["wrokers"]);
  await checkAccess(page);
  await shot(page, "yaml-refused");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("workers: many");
  await expect(check).toContainText("It can be applied");
  await expect(check).toContainText(/changed mark .*properties\.region/);
  await shot(page, "yaml-checked");

  // One's own edit of the drawing is merged with the typing too.
  await node(page, "log").click();
  await canvas(page).press("d");
  await expect(panel).toContainText("You have edited on the canvas since");
  await yamlText(page).press("ControlOrMeta+Enter");
  await expect(panel).toContainText("In step with the drawing");
  const applied = await textOf(weir, flow);
  expect(applied).toContain("region: north-east");
  expect(applied).not.toContain("disabled");
  await expect(node(page, "mark")).toHaveAccessibleName(/Invalid/);

  const download = page.waitForEvent("download");
  await panel.getByRole("button", { name: "Download" }).click();
  expect((await download).suggestedFilename()).toBe("orders.yaml");
  expect(readFileSync(await (await download).path(), "utf8")).toBe(applied);

  const clean = `weir: 1\nname: orders\ndescription: Año 数据\nprocessors:\n  only: {type: LogAttribute}\n`;
  const utf16 = () => Buffer.from(`\uFEFF${clean.replaceAll("\n", "\r\n")}`, "utf16le");
  const open = (saved: Buffer) => chooseFile(page, "Open a file", "flow.yaml", saved);
  for (const saved of [Buffer.from(`\uFEFF${clean}`), utf16(), utf16().swap16()]) {
    await open(saved);
    await expect(yamlText(page).locator(".cm-line")).toHaveText(clean.split("\n"));
    await panel.getByRole("button", { name: "Discard" }).click();
    await expect(panel).toContainText("In step with the drawing");
  }
  await open(Buffer.from(clean, "latin1"));
  await expect(notices(page)).toContainText("flow.yaml was not opened: line 3 is not UTF-8 text");
  await open(Buffer.from(clean.replace("  only", "\tonly")));
  await expect(check).toContainText("Line 5 this line is indented with a tab");
  await open(utf16());
  await panel.getByRole("button", { name: "Apply" }).click();
  await expect(node(page, "only")).toBeVisible();
  expect(await textOf(weir, flow)).toBe(clean);
  await open(gzipSync(clean));
  await expect(page.getByRole("alert")).toContainText("one of Weir's own files, compressed; unpack it");
});

test("losing the server shows as stale, loses no typing, and recovers by itself", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
}) => {
  faults.expectOutage();
  const flow = await weir.flow("orders", line, { start: true });
  const panel = yamlPanel(page);
  await openFlow(page, flow, "?drawer=yaml");
  await expect(health(page)).toContainText("Healthy");
  await typeAfter(page, "Custom Text: hello", " before");

  await weir.kill();
  await expect(health(page)).toContainText("Stale since");
  await page.keyboard.insertText(" and during");
  await expect(panel).toContainText("so this is not checked");
  await panel.getByRole("button", { name: "Apply" }).click();
  await expect(panel.getByRole("alert")).toContainText("What you typed is kept");
  await checkAccess(page);
  await shot(page, "stale");
  // The code of the charts cannot be had, and the reload that mends that waits for the typing.
  await page.getByRole("tab", { name: "Charts" }).click();
  await expect(page.getByText("This shows once the page has reloaded")).toBeVisible();
  await page.getByRole("tab", { name: "YAML not applied" }).click();
  await expect(yamlText(page)).toContainText("hello before and during");

  await weir.start();
  await expect(health(page)).toContainText("Healthy");
  await expect(panel).toContainText("What Apply changes");
  await expect(page.getByText("Apply or discard what you typed, and the page will reload itself")).toBeVisible();
  await shot(page, "missing-code");
  await node(page, "mark").click();
  await control(inspector(page), "region").fill("south");
  const reloaded = page.waitForEvent("load");
  await panel.getByRole("button", { name: "Apply" }).click();
  await reloaded;
  await expect(panel).toContainText("In step with the drawing");
  expect(await textOf(weir, flow)).toContain("Custom Text: hello before and during");
  await expect(draftBar(page)).toBeVisible();
  await page.getByRole("tab", { name: "Charts" }).click();
  await expect(page.getByRole("tabpanel", { name: "Charts" }).getByRole("tab").first()).toBeVisible();
});
