import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkAccess, expect, kafkaBrokers, publish, shot, test } from "./support";
import { node } from "./support/canvas";
import {
  agree,
  button,
  downloaded,
  expectErrors,
  expectQueued,
  holder,
  pinShown,
  rowsOf,
  source,
} from "./support/data";
import { chooseFile } from "./support/workbench";

test("a row that MariaDB rejected is found, traced back to its Kafka offset, fixed and retried", async ({
  page,
  weir,
  mariadb,
  faults,
}) => {
  faults.expectRefusal(422, "/retry");
  const people = ["Ann", "Bo", "Bartholomew the Third", "Di"].map((name, id) => ({ id, name, visits: 3 }));
  const topic = await publish(weir, people);
  await mariadb.sql("CREATE TABLE people (id BIGINT PRIMARY KEY, name VARCHAR(8), visits BIGINT)");
  const flow = await weir.flow(
    "people",
    `services:
  json: {type: JsonTreeReader}
  json-out: {type: JsonRecordSetWriter}
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: "${mariadb.url}"}}
processors:
  consume:
    type: ConsumeKafkaRecord
    properties:
      {Kafka Brokers: "${kafkaBrokers()}", Topics: ${topic}, Offset Reset: earliest, Join Group: false,
       Value Record Reader: json, Record Value Writer: json-out}
    routes: {success: map}
  map: {type: MapTables, properties: {Record Reader: json, Table Name: people, Key: id}, routes: {success: store}}
  store: {type: PutTables, properties: {Database Connection Pooling Service: db, On Changed Column: ignore}}`,
    { start: true },
  );
  await expectErrors(weir, flow, 1);
  await page.goto(`/flows/${flow}?drawer=errors`);
  const panel = page.getByRole("tabpanel", { name: "Error queue" });
  await rowsOf(panel, "Causes").getByText("too long", { exact: true }).click();
  await expect(rowsOf(panel, "Content")).toHaveText([/people.*Bartholomew the Third/]);
  const origin = new RegExp(`Kafka topic ${topic}, partition \\d+, offset 2(?!\\d)`);
  await expect(panel.getByRole("region", { name: "Attributes" })).toContainText(origin);
  await shot(page, "error-entry");

  await button(panel, "Trace").click();
  const trace = page.getByRole("tabpanel", { name: "Provenance" });
  await expect(trace.locator("p", { hasText: "Origin:" })).toHaveText(origin);
  await expect(node(page, "consume")).toHaveAttribute("data-mark", "lit");
  await expect(node(page, "store")).toHaveAttribute("data-mark", "cause");
  await shot(page, "trace-failure");
  await button(trace, "Open error").click();

  await button(panel, "Edit").click();
  await panel.getByRole("textbox", { name: "name" }).fill("Bart");
  const visits = panel.getByRole("textbox", { name: "visits" });
  await visits.fill("many");
  await button(panel, "Retry with changes").click();
  await expect(visits).toHaveAccessibleDescription(/not a value of the column's type/);
  await checkAccess(page);
  await shot(page, "error-row-editor");
  await visits.fill("9007199254740993");
  await page.keyboard.press("Enter");
  await expect(panel).toContainText("The error queue is empty");
  await expect.poll(() => mariadb.sql("SELECT * FROM people WHERE id = 2")).toEqual(["2\tBart\t9007199254740993"]);

  // A row that was written is found by its offset, from any flow.
  await page.goto("/provenance");
  await page.getByLabel("Search by").selectOption("kafka.offset");
  await page.getByLabel("Exact value").fill("3");
  await page.keyboard.press("Enter");
  const received = rowsOf(page.getByRole("main"), "Events").filter({ hasText: "Received" });
  await expect(received).toContainText(new RegExp(`peopleconsume.*Kafka topic ${topic}, partition \\d+, offset 3$`));
  await shot(page, "provenance-page");
  await received.click();
  await expect(page.getByRole("listbox", { name: "Lineage" })).toContainText("Sent");
  await shot(page, "provenance-page-trace");
});

test("errors are kept, grouped, with the FlowFile that caused each", { tag: "@slow" }, async ({
  page,
  weir,
  faults,
  pageOf,
}) => {
  faults.expectRefusal(409, "/errors/drop");
  faults.expectOutage();
  const flow = await weir.flow(
    "readings",
    `processors:
  make: ${source('{"id": 1,\r\n"ok": tru}\r\n', "parse")}
  parse:
    type: EvaluateJsonPath
    properties: {Destination: flowfile-attribute, id: $.id}
    routes: {matched: hold}
  batch: ${source("a\nb\nc", "split")}
  split: {type: SplitText, properties: {Line Split Count: 1}, routes: {splits: fields}}
  fields: {type: SplitJson, properties: {JsonPath Expression: "$.*"}, routes: {split: hold}}
  hold: ${holder}`,
    { start: true },
  );
  await expectErrors(weir, flow, 4);
  await page.goto(`/flows/${flow}?drawer=errors`);
  const panel = page.getByRole("tabpanel", { name: "Error queue" });
  const causes = rowsOf(panel, "Causes");
  await expect(causes).toHaveText([/^3fields/, /^1parse/]);
  await shot(page, "error-causes");
  await button(causes.first(), "fields").click();
  await expect(page).toHaveURL(/part=fields/);

  const viewer = await pageOf("vera", { role: "operate" });
  await viewer.goto(`${weir.url}/flows/${flow}?drawer=errors`);
  await expect(viewer.getByRole("tabpanel", { name: "Error queue" })).toContainText(/right to see data.*fields3/);

  await panel.getByLabel("Step").selectOption("fields");
  await expect(causes).toHaveCount(1);
  await button(panel, "Export").click();
  const exported = await downloaded(page, page.getByRole("menuitem", { name: "JSON lines" }));
  expect(
    String(exported)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).step),
  ).toEqual(["fields", "fields", "fields"]);
  await button(panel, "Retry 3").click();
  await agree(page, "Retry 3 FlowFiles?", "Retry");
  await expect(page.getByText("Sent back 3 FlowFiles")).toBeVisible();
  await expectErrors(weir, flow, 4);
  await page.reload();
  await causes.first().press("Enter");
  await expect(rowsOf(panel, "Entries")).toHaveCount(3);
  await expect(rowsOf(panel, "Entries").first()).toBeFocused();
  await button(panel, "Drop").click();
  await agree(page, "Drop 1 FlowFile (1 B)?", "Drop for good");
  await expect(panel.getByRole("region", { name: "Content" })).toHaveText("b");
  expect(await pinShown(panel, weir, flow, "not JSON")).toBe("b");
  await button(panel, "Edit").click();
  await chooseFile(page, "Replace with a file", "b.json", Buffer.from("[1, 2]"));
  await expect(panel).toContainText("b.json (6 B) will be the content");
  await button(panel, "Retry with changes").click();
  await expectQueued(weir, flow, ["fields", "split", "hold"], 2);
  await button(panel, "Drop 1").click();
  await agree(page, "Drop 1 FlowFile (1 B)?", "Drop for good");
  await panel.getByLabel("Step").selectOption("");

  await causes.filter({ hasText: "parse" }).press("Enter");
  // The second click lands where the button that retries now is.
  await button(panel, "Edit").dblclick();
  await panel.getByRole("textbox", { name: "Content" }).fill('{"id": 1,\n"ok": true}\n');
  await shot(page, "error-text-editor");
  await panel.getByRole("tab", { name: "Attributes" }).click();
  await button(panel, "Add an attribute").click();
  await page.keyboard.type("filename");
  await button(panel, "Retry with changes").click();
  await expect(panel.getByRole("alert")).toHaveText("Another attribute has this name.");
  await panel.getByRole("textbox", { name: "Name", exact: true }).last().fill("mended");
  await panel.getByLabel("Value of mended").fill("by hand");
  await shot(page, "error-attribute-editor");
  await page.route("**/retry", (route) => route.abort(), { times: 1 });
  await button(panel, "Retry with changes").click();
  await expect(panel.getByRole("alert")).toContainText("What you typed is kept");
  await button(panel, "Retry with changes").click();
  await expect(panel).toContainText("The error queue is empty");

  await expectQueued(weir, flow, ["parse", "matched", "hold"], 1);
  const queue = "from=parse&relationship=matched&to=hold";
  const [mended] = (await weir.call(`GET /flows/${flow}/queue?${queue}`)).flowFiles;
  expect(mended.attributes).toMatchObject({ id: "1", mended: "by hand" });
  const { text } = await weir.call(`GET /flows/${flow}/queue/${mended.entry}/content?${queue}&as=text`);
  expect(text).toBe('{"id": 1,\r\n"ok": true}\r\n');

  await test.step("one that is retried and fails at a later step shows what it holds now", async () => {
    const late = join(weir.folder, "late.txt");
    const fetching = await weir.flow(
      "fetching",
      `processors:
  make: ${source("a request", "fetch")}
  fetch: {type: FetchFile, properties: {File to Fetch: "${late}"}, routes: {success: parse, not.found: errors}}
  parse: {type: SplitJson, properties: {JsonPath Expression: "$.*"}, routes: {split: drop}}`,
      { start: true, host: true },
    );
    await page.goto(`/flows/${fetching}?drawer=errors&errors.cause=any`);
    await expect(panel.getByRole("region", { name: "Content" })).toHaveText("a request");
    writeFileSync(late, "the answer");
    await button(panel, "Retry").click();
    await expect(panel.getByRole("region", { name: "Content" })).toHaveText("the answer");
  });
});

test("a change that a table refused shows its row before and after, and a cell of it is set to null", {
  tag: "@slow",
}, async ({ page, weir, mariadb }) => {
  await mariadb.sql("CREATE TABLE pets (id INT PRIMARY KEY, age INT); INSERT INTO pets VALUES (1, 3)");
  await mariadb.sql("CREATE TABLE copies (id INT PRIMARY KEY, age INT CHECK (age < 100))");
  const flow = await weir.flow(
    "pets",
    `services:
  db: {type: DBCPConnectionPool, properties: {Database Connection URL: "${mariadb.url}"}}
processors:
  read:
    type: CaptureChangeMySQL
    properties: {Database Connection Pooling Service: db, Tables: pets, Output Format: changes, Snapshot: initial}
    routes: {success: map}
  map: {type: MapTables, properties: {Mapping: "tables: {pets: {name: copies}}"}, routes: {success: store}}
  store: {type: PutTables, properties: {Database Connection Pooling Service: db}}`,
    { start: true },
  );
  await expect.poll(() => mariadb.sql("SELECT * FROM copies")).toEqual(["1\t3"]);
  await mariadb.sql("UPDATE pets SET age = 400");
  await expectErrors(weir, flow, 1);
  await page.goto(`/flows/${flow}?drawer=errors&errors.cause=any`);
  const panel = page.getByRole("tabpanel", { name: "Error queue" });
  await expect(rowsOf(panel, "Content").getByRole("cell")).toHaveText(["1", /^update .*copies$/, "1", "3 → 400"]);
  await expect(panel.getByRole("region", { name: "Attributes" })).toContainText(/Origin.*\.\d+, position \d+/);
  await shot(page, "error-change");
  await button(panel, "Edit").click();
  await panel.getByRole("group", { name: "Row", exact: true }).getByLabel("age is null").check();
  await button(panel, "Retry with changes").click();
  await expect.poll(() => mariadb.sql("SELECT * FROM copies")).toEqual(["1\tNULL"]);
});
