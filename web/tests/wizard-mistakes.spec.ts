import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkAccess, expect, shot, test } from "./support";
import { address } from "./support/servers";
import { button, closedPort, field, next, region } from "./support/wizard";

test("a connection is pasted, fails its test, keeps its password unseen, and is changed and deleted", {
  tag: "@slow",
}, async ({ page, weir, faults }) => {
  const port = await closedPort();
  await page.goto("/endpoints");
  await shot(page, "endpoints-empty");
  await button(page, "New connection").click();
  const panel = page.getByRole("complementary");
  await button(panel, "Save").click();
  await expect(field(panel, "URL")).toHaveAccessibleDescription(/Say where it is/);
  await field(panel, "URL").fill(` postgresql://app:s3%40cret@127.0.0.1:${port}/shop?sslmode=disable `);
  await button(panel, "Test the connection").click();
  await expect(panel.getByRole("alert")).toContainText(/The connection failed.*refused/s);
  await expect(field(panel, "Type")).toHaveValue("postgres");
  await expect(field(panel, "Port")).toHaveValue(port);
  await expect(field(panel, "Password")).toHaveValue("s3@cret");
  await expect(field(panel, "URL")).not.toHaveValue(/cret/);
  await shot(page, "endpoint-failed");
  await checkAccess(page);
  await button(panel, "Save").click();

  await expect(panel).toContainText("No task uses it.");
  await shot(page, "endpoint");
  await button(panel, "Edit").click();
  await expect(field(panel, "Password")).toHaveValue("");
  await field(panel, "Database").fill("other");
  faults.expectRefusal(422, "endpoints");
  await button(panel, "Save").click();
  await expect(field(panel, "Password")).toHaveAccessibleDescription(/must be given again/);
  await field(panel, "Database").fill("shop");
  await field(panel, "Name").fill("<i>shop</i>");
  const { url, revision } = await weir.call("GET /endpoints/shop");
  await weir.call("PUT /endpoints/shop", { name: "theirs", url, revision });
  faults.expectRefusal(409, "endpoints");
  await button(panel, "Save").click();
  await shot(page, "endpoint-overtaken");
  await button(panel, "Keep mine").click();
  await button(panel, "Save").click();
  await expect(page.getByRole("row", { name: "<i>shop</i>" })).toBeVisible();
  expect((await weir.call("GET /endpoints")).endpoints).toMatchObject([{ name: "<i>shop</i>", hasPassword: true }]);

  await button(panel, "Delete").click();
  await button(page.getByRole("alertdialog"), "Delete").click();
  await expect(page.getByText("No sources or targets yet")).toBeVisible();

  await button(page, "New connection").click();
  await field(panel, "URL").pressSequentially("sqlite:/a.db");
  await expect(field(panel, "File")).toHaveValue("/a.db");
  await field(panel, "URL").fill(`kafka://weir:weir-secret@${address("WEIR_TEST_KAFKA_SASL_TLS")}`);
  await field(panel, "Sign-in (SASL)").selectOption("SCRAM-SHA-512");
  await field(panel, "Connect over TLS").check();
  await field(panel, "File of trusted certificates").fill(join(address("WEIR_TEST_CERTS"), "ca.pem"));
  await shot(page, "endpoint-kafka");
  expect(await page.evaluate("JSON.stringify([sessionStorage, localStorage])")).not.toContain("weir-secret");
  await button(panel, "Save").click();
  await expect(panel).toContainText(/ca\.pem.*The connection works/s);
});

test("the wizard shows each mistake beside its field, and saves a scheduled draft with its owners", {
  tag: "@slow",
}, async ({ page, weir, faults }) => {
  const config = join(weir.folder, "server.yaml");
  writeFileSync(config, `mail: {host: 127.0.0.1, port: ${await closedPort()}, from: weir@example.com}`);
  await weir.kill();
  await weir.start("--config", config);
  const folder = join(weir.folder, "exports");
  mkdirSync(folder);
  writeFileSync(join(folder, "people.csv"), "id,name\n1,Ada\n");
  writeFileSync(join(folder, "notes.json"), '{"id": 1}');
  await weir.call("POST /endpoints", { name: "exports", url: folder });
  await weir.call("POST /endpoints", { name: "eu / local", url: `sqlite:${join(weir.folder, "local.db")}` });
  await weir.flow("exports-to-eu-local");
  await weir.call("POST /users", { name: "ana", email: "ana@example.com" });
  faults.expectRefusal(422, "task-drafts");
  faults.expectRefusal(422, "alerting");

  await page.goto("/new-task?step=review");
  await button(page, "Next").click();
  const source = field(region(page, "Source"), "Connection");
  await expect(source).toHaveAccessibleDescription(/Choose a source/);
  await expect(source).toBeFocused();
  await source.selectOption("exports");
  const target = region(page, "Target");
  await field(target, "Connection").selectOption("eu / local");
  await button(target, "New target").click();
  await field(target, "URL").fill("kafka://broker");
  await expect(field(target, "URL")).toHaveAccessibleDescription(/Kafka cannot be a target/);
  await button(page, "Next").click();
  await expect(target).toContainText("Save this connection first");
  await shot(page, "wizard-connect-mistake");
  await button(target, "Cancel").click();
  await next(page, "settings");

  await page.getByRole("radio", { name: "At an interval" }).check();
  await field(page, "Interval").fill("often");
  await field(page, "Other email addresses").fill("ops at example");
  await next(page, "settings");
  await expect(field(page, "Interval")).toHaveAccessibleDescription(/often/);
  await shot(page, "wizard-settings-mistake");
  await field(page, "Interval").fill("1 hour");
  await field(page, "Owners").selectOption("ana");
  await page.getByText("Properties of its steps").click();
  await button(page, "Add a property").click();
  await field(page, "Step or service").fill("reader");
  await field(page, "Property").fill("Decimal Separator");
  await field(page, "Value").fill(",");
  await page.getByText("When to alert").click();
  await field(page, "Error queue: threshold").fill("25");
  await page.getByText("Writing to the targets").click();
  await expect(field(page, "Delivery")).toContainText("Default: Exactly once");
  await field(page, "Delivery").selectOption("At least once");
  await shot(page, "wizard-settings-folds");
  await checkAccess(page);
  await next(page, "tables");

  faults.expectOutage();
  await weir.kill();
  await button(page, "Next").click();
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await expect(page.getByRole("navigation", { name: "Steps" })).not.toContainText("!");
  await weir.start("--config", config);
  await next(page, "tables");
  await expect(field(page, "Read")).toHaveAccessibleDescription(/several formats/);
  await shot(page, "wizard-files");
  await page.getByRole("radio", { name: "people.csv" }).check();
  await button(page, "Cleaning").click();
  await field(page, "Cleaning script").fill("return value +");
  await button(page, "Review").click();
  await button(page, "Go to Cleaning").click();
  await expect(field(page, "Cleaning script")).toHaveAccessibleDescription(/line 1|syntax/i);
  await field(page, "Cleaning script").fill("return value");
  await next(page, "review");

  await button(page, "Save as a draft").click();
  await expect(field(page, "Other email addresses")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Other email addresses").fill("ops@example.com");
  await button(page, "Review").click();
  await button(page, "Save as a draft").click();
  await expect(button(page, "Run now")).toBeVisible();
  const name = "exports-to-eu-local-2";
  expect((await weir.call("GET /tasks")).tasks).toMatchObject([{ name, active: false }]);
  expect((await weir.call(`GET /tasks/${name}`)).definition).toMatchObject({
    source: { files: "people.csv" },
    set: { reader: { "Decimal Separator": "," } },
    options: { every: "1 hour", delivery: "at-least-once" },
  });
  expect(await weir.call(`GET /flows/${name}/alerting`)).toMatchObject({
    users: ["ana"],
    addresses: ["ops@example.com"],
    rules: [{ kind: "errors", threshold: "25" }],
  });
});
