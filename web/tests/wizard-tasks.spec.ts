import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkAccess, expect, shot } from "./support";
import { test } from "./support/postgres";
import { button, field, fromMenu, next, region } from "./support/wizard";

test("tasks are scheduled, found, run, paused, moved, detached and deleted, and a viewer only looks", {
  tag: "@slow",
}, async ({ page, weir, postgres, pageOf, faults }) => {
  const archive = ["a", "b", "c", "d"].map((name) => `CREATE TABLE old.${name} (id INT PRIMARY KEY, total NUMERIC);`);
  await postgres.sql(`CREATE SCHEMA old; ${archive.join("")}
    CREATE TABLE orders (id INT PRIMARY KEY); INSERT INTO orders VALUES (1), (2), (3)`);
  await weir.call("POST /endpoints", { name: "shop", url: postgres.url });
  for (const name of ["lake", "mart", "spare"]) {
    await weir.call("POST /endpoints", { name, url: `sqlite:${join(weir.folder, `${name}.db`)}` });
  }
  const rising = await weir.call("POST /tasks", {
    name: "rising",
    options: { cursor: "id" },
    host: true,
    source: { endpoint: "shop" },
    targets: [{ endpoint: "lake" }],
  });

  await page.goto("/new-task");
  await field(region(page, "Source"), "Connection").selectOption("shop");
  await field(region(page, "Target"), "Connection").selectOption("mart");
  await button(page, "Add a target").click();
  await field(region(page, "Target 2"), "Connection").selectOption("spare");
  await expect(region(page, "Target 2")).toContainText("The file is not there yet.");
  await shot(page, "wizard-two-targets");
  await next(page, "settings");
  await page.getByRole("radio", { name: "Read new rows by a cursor" }).check();
  await page.getByRole("radio", { name: "At set times" }).check();
  await field(page, "Cron schedule").fill("0 30 2 1 1 ? 2099");
  await page.getByText("After other tasks").click();
  await field(page, "Add a task…").selectOption("rising");
  await field(page, "rising").selectOption("has failed");
  await page.getByText("Only for spare").click();
  const own = page.getByRole("group").filter({ hasText: "Only for spare" });
  await field(own, "Add an option…").selectOption("Rows written per second");
  await field(own, "Rows written per second").fill("900");
  await shot(page, "wizard-own-options");
  await next(page, "tables");
  await field(page, "Also read tables that appear later").check();
  await field(page, "All schemas").check();
  await field(page, "old.a").check();
  await field(page, "old.c").click({ modifiers: ["Shift"] });
  await field(page, "Cursor column").fill("id");
  await page.getByText("Settings for some tables").click();
  await button(page, "Add settings").click();
  await page.getByRole("combobox", { name: "Tables" }).fill("orders");
  await field(page, "Add an option…").selectOption("Only rows where");
  await field(page.getByRole("group", { name: "orders" }), "Only rows where").fill("id > 1");
  await shot(page, "wizard-per-table");
  await next(page, "mapping");
  await field(page, "Find columns by name or type").fill("total");
  await field(page, "Tick: old.b.total").check();
  await field(page, "Tick: old.c.total").click({ modifiers: ["Shift"] });
  await button(page, "Type…").click();
  const form = page.getByRole("dialog");
  await form.getByRole("combobox").selectOption("decimal");
  await field(form, "Precision").fill("9");
  await shot(page, "wizard-mapping-type");
  await button(form, "Apply").click();
  await button(page, "Review").click();
  await field(page, "Name of the task").fill("nightly");
  await button(page, "Save as a draft").click();
  await expect(button(page, "Run now")).toBeVisible();
  const { definition } = await weir.call("GET /tasks/nightly");
  expect(definition.options).toEqual({ cron: "0 30 2 1 1 ? 2099", cursor: "id", table: "*,old.a,old.b,old.c" });
  const retyped = (table) => `  old.${table}:\n    columns:\n      total: {type: "decimal(9,2)"}\n`;
  expect(definition.mapping).toBe(`tables:\n${retyped("b")}${retyped("c")}`);
  await page.getByRole("tab", { name: "Settings" }).click();
  await expect(page.getByRole("tabpanel")).toContainText(/rising has failed.*orders → Only rows where: id > 1/s);
  await shot(page, "task-settings");
  expect(definition).toMatchObject({
    after: { conditions: [{ task: rising.id, outcome: "failed" }] },
    targets: [{ id: "to-mart" }, { id: "to-spare", options: { "write-rows": "900" } }],
  });

  await page.goto("/tasks");
  const rows = page.getByRole("table").locator("tbody tr");
  await button(page, "Star rising").click();
  await expect(rows).toHaveText([/rising/, /nightly/]);
  for (const name of ["rising", "nightly"]) {
    await button(page, `Actions for ${name}`).click();
    await page.getByRole("menuitem", { name: "Activate" }).click();
  }
  await expect(rows).toHaveText([/Running.*lake3/, /Waiting/]);
  await shot(page, "tasks");
  await checkAccess(page);
  await field(page, "State").selectOption("Waiting");
  await expect(rows).toHaveText([/nightly/]);
  await field(page, "Search").fill("rising");
  await expect(page.getByText("Nothing matches.")).toBeVisible();

  const viewer = await pageOf("vera", { role: "view" });
  await viewer.goto(`${weir.url}/tasks`);
  await expect(viewer.getByRole("link", { name: "rising", exact: true })).toBeVisible();
  await expect(viewer.getByRole("link", { name: "New task" })).toHaveCount(0);
  await viewer.getByRole("link", { name: "rising", exact: true }).click();
  await expect(viewer.getByRole("row", { name: /orders/ })).toContainText("Following");
  await expect(viewer.getByRole("main").getByText(/^(Pause|Stop|Edit|Copy again)$/)).toHaveCount(0);
  await viewer.goto(`${viewer.url()}/edit`);
  await expect(viewer.getByText("This needs the role Edit")).toBeVisible();
  await weir.call("PUT /grants", { user: "vera", resource: "flow:rising", role: "edit" });
  await viewer.reload();
  await expect(viewer.getByText("needs the role Operate on shop and lake")).toBeVisible();
  await shot(viewer, "wizard-barred");
  await weir.call("PUT /grants", { user: "vera", resource: "server", role: "edit" });
  await viewer.goto(`${weir.url}/tasks/rising/edit?step=mapping`);
  await expect(field(viewer, "Key: id")).toBeChecked();
  await next(viewer, "script");
  await expect(viewer.getByText("This needs the right to see data")).toBeVisible();

  await page.goto("/tasks/rising?tab=messages");
  await button(page, "Pause").click();
  await expect(page.getByRole("row", { name: /Paused/ })).toContainText("New");
  await shot(page, "task-messages");
  await button(page, "Mark as read").click();
  await expect(page.getByRole("row", { name: /Paused/ })).not.toContainText("New");
  await button(page, "Resume").click();
  await expect(page.getByRole("row", { name: /Resumed/ })).toBeVisible();
  for (let moves = 0; moves < 25; moves++) {
    for (const verb of ["pause", "resume"]) await weir.call(`POST /tasks/rising/${verb}`, {});
  }
  await button(page, "Show more").click();
  await expect(page.getByRole("row", { name: /Schema change/ })).toBeVisible();
  await page.getByRole("tab", { name: "Position" }).click();
  await field(page, "New position").fill("start");
  await shot(page, "task-position");
  await page.keyboard.press("Enter");
  await button(page.getByRole("alertdialog"), "Move the position").click();
  await expect(page.locator("dl", { hasText: "Rows read" }).getByRole("definition").first()).toHaveText("6");
  const download = page.waitForEvent("download");
  await fromMenu(page, "Download the task file");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("cursor: id");
  await fromMenu(page, "Turn into a flow");
  await button(page.getByRole("alertdialog"), "Turn into a flow").click();
  await expect(page).toHaveURL(/\/flows\//);

  await page.goto("/tasks/nightly?tab=runs");
  await button(page, "Run now").click();
  await expect(
    page
      .getByRole("row", { name: /Finished/ })
      .getByRole("cell")
      .nth(6),
  ).toHaveText("2");
  await shot(page, "task-runs");
  faults.expectOutage();
  await weir.kill();
  await expect(page.getByRole("main").getByText("Stale")).toBeVisible();
  await weir.start();
  await expect(page.getByRole("main").getByText("Stale")).toBeHidden();
  await fromMenu(page, "Delete");
  await button(page.getByRole("alertdialog"), "Delete").click();
  await expect(page.getByText("No sync tasks yet")).toBeVisible();
});
