import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { checkAccess, expect, shot, test } from "./support";
import { canvas, node } from "./support/canvas";
import { binary, type Weir } from "./support/weir";
import { openFlow, textOf } from "./support/workbench";

const run = promisify(execFile);

const flowText = `processors:
  make: {type: GenerateFlowFile, schedule: 1 sec, routes: {success: greet}}
  greet:
    type: com.example.Greet
    properties: {Prefix: "hi, "}
    routes: {success: drop}
`;

/** Builds what `weir plugin new` wrote as one version, into the server's plug-in folder. */
async function release({ folder }: Weir, version: string) {
  const [project, program] = [join(folder, "greet"), join(folder, "server/plugins", `greet-${version}`)];
  const main = join(project, "main.go");
  writeFileSync(main, readFileSync(main, "utf8").replace(/"\d+\.\d+\.\d+"/, `"${version}"`));
  await run("go", ["build", "-o", program], { cwd: project });
  return program;
}

test("a class that no plug-in has is a placeholder, and a file that is no plug-in is refused", async ({
  page,
  weir,
}) => {
  await openFlow(page, await weir.flow("greeter", flowText.replace("GenerateFlowFile", "GenerateFlowFile@builtin")));
  await expect(node(page, "greet")).toHaveAttribute("data-placeholder");
  await node(page, "make").click();
  await expect(page.getByText("Custom Text", { exact: true })).toBeAttached();

  await page.goto("/plugins");
  await expect(page.getByText("No plug-ins")).toBeVisible();
  mkdirSync(join(weir.folder, "server/plugins"), { recursive: true, mode: 0o700 });
  writeFileSync(join(weir.folder, "server/plugins/notes"), "#!/bin/sh\necho hello\n", { mode: 0o700 });
  await expect(page.getByRole("row", { name: /notes/ })).toContainText("Refused");
});

test("a plug-in arrives, ends a placeholder, is offered, and changes version, all without a reload", {
  tag: "@slow",
}, async ({ page, weir }) => {
  test.slow();
  await run(binary, ["plugin", "new", "greet"], { cwd: weir.folder });
  mkdirSync(join(weir.folder, "server/plugins"), { recursive: true, mode: 0o700 });
  const flow = await weir.flow("greeter", flowText, { start: true });
  await openFlow(page, flow);
  await expect(node(page, "greet")).toHaveAttribute("data-placeholder");
  await canvas(page).press("a");
  const box = page.getByRole("dialog", { name: "Add" });
  await box.getByRole("combobox").fill("Greet");
  const first = await release(weir, "0.1.0");
  await expect(box.getByRole("option").first()).toContainText("greet 0.1.0");
  await page.keyboard.press("Escape");
  await expect(node(page, "greet")).toHaveAttribute("data-state", /running|idle/);

  await node(page, "greet").click();
  const version = page.getByLabel("Version of the plug-in greet");
  await version.selectOption("0.1.0");
  await expect(node(page, "greet")).toHaveAccessibleName(/Greet@0\.1\.0/);
  await release(weir, "0.2.0");
  await expect(version.getByRole("option")).toHaveText(["Always the newest (now 0.2.0)", "0.2.0", "0.1.0"]);
  await shot(page, "plugin-version");
  rmSync(first);
  await expect(version.getByRole("option", { selected: true })).toHaveText("0.1.0 (not loaded)");
  await version.selectOption("0.2.0");
  await expect(node(page, "greet")).toHaveAttribute("data-state", /running|idle/);
  expect(await textOf(weir, flow)).toMatch(/type: "?Greet@0\.2\.0"?\n\s+properties:\n\s+Prefix: "hi, "/);
  await checkAccess(page);

  await page.goto("/plugins");
  await expect(page.getByRole("row", { name: /greet-0\.2\.0/ })).toContainText(
    /greeter \/ greet\s*Held to this version/,
  );
  await shot(page, "plugins");
});
