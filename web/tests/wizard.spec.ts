import { checkAccess, expect, kafkaBrokers, publish, shot, test } from "./support";
import { button, field, fromMenu, next, region } from "./support/wizard";

test("Kafka reaches MariaDB through the wizard, and a rejected row is fixed and retried", async ({
  page,
  weir,
  mariadb,
  faults,
}) => {
  const topic = await publish(weir, [
    { orderId: 1, customerEmail: " Ada@Example.com", total: 12.5, cardPin: "1111", status: "paid" },
    { orderId: 2, customerEmail: "bo@example.com", total: 7, cardPin: "2222", status: "test" },
    { orderId: 3, customerEmail: "CY@example.com", total: 1.234, cardPin: "3333", status: "paid" },
    { orderId: 4, customerEmail: "di@example.com", total: 40, cardPin: "4444", status: "<b>new</b>" },
  ]);
  await page.goto("/tasks");
  await shot(page, "tasks-empty");
  await page.getByRole("link", { name: "New task" }).click();

  const [source, target] = [region(page, "Source"), region(page, "Target")];
  await field(source, "Type").selectOption("Kafka");
  await field(source, "Brokers").fill(kafkaBrokers());
  await expect(field(source, "URL")).toHaveValue(`kafka://${kafkaBrokers()}`);
  await field(source, "Name").fill("events");
  await field(target, "URL").fill(mariadb.url);
  await expect(field(target, "Database")).toHaveValue(mariadb.name);
  await field(target, "Name").fill("warehouse");
  await button(target, "Test the connection").click();
  await expect(target).toContainText("The connection works.");
  await shot(page, "wizard-connect-new");
  await button(source, "Save").click();
  await button(target, "Save").click();
  await expect(source).toContainText("The connection works.");
  await expect(field(target, "Connection")).toContainText("warehouse");
  await shot(page, "wizard-connect");
  await next(page, "settings");
  await shot(page, "wizard-settings-kafka");
  await next(page, "tables");

  await field(page, "Search").fill(topic);
  await page.getByRole("checkbox", { name: topic }).check();
  await shot(page, "wizard-topics");
  await next(page, "mapping");

  await expect(page.getByText("Without a key, each record adds a row.")).toBeVisible();
  await field(page, "Key: orderId").check();
  await field(page, "Include: cardPin").uncheck();
  await field(page, "Precision: total").fill("4");
  await page.keyboard.press("Tab");
  faults.expectRefusal(422, "task-drafts/tables");
  const total = page.getByRole("row").filter({ has: field(page, "Name: total") });
  await expect(total.getByRole("alert")).toContainText("decimal(4,6) needs");
  await shot(page, "wizard-mapping-mistake");
  await page.keyboard.type("2");
  await field(page, "Name: total").fill("amount");
  await page.keyboard.press("Enter");
  await expect(field(page, "Name: status")).toBeFocused();
  await field(page, "Tick all").check();
  await button(page, "Rename…").click();
  await expect(page.getByRole("dialog")).toContainText("customer_email");
  await shot(page, "wizard-mapping-rename");
  await button(page, "Apply").click();
  await expect(field(page, "Name: orderId")).toHaveValue("order_id");
  await expect(total).toContainText(/decimal\(4, ?2\)/i);
  await shot(page, "wizard-mapping");
  await checkAccess(page);
  await page.getByRole("tab", { name: "Tables" }).click();
  await field(page, `Target table: ${topic}`).fill("orders");
  await next(page, "script");

  await field(page, "Cleaning script").fill(
    "if (value.status == 'test') return null\nvalue.customerEmail = value.customerEmail.trim().toLowerCase()\nreturn value",
  );
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(region(page, "As read")).toContainText("Ada@Example.com");
  await expect(region(page, "As it would be written").getByRole("row")).toHaveText([
    /order_id/,
    /ada@example.com/,
    /<b>new<\/b>/,
  ]);
  await expect(page.getByRole("status").filter({ hasText: "1 row would go to the error queue" })).toContainText(
    "1.234",
  );
  await shot(page, "wizard-script");
  await checkAccess(page);
  await next(page, "review");

  await page.reload();
  await expect(page.getByText("found no mistake")).toBeVisible();
  await shot(page, "wizard-review");
  expect(await mariadb.sql("SHOW TABLES")).toEqual([]);
  await button(page, "Activate").click();

  await expect(page.getByRole("heading", { name: "events-to-warehouse" })).toBeVisible();
  await expect(page.locator("dl", { hasText: "In the error queue" }).getByRole("definition")).toHaveText("1");
  await expect(page.locator("dl", { hasText: "Written to warehouse" }).getByRole("definition").first()).toHaveText("2");
  const rows = () => mariadb.sql("SELECT * FROM orders ORDER BY order_id");
  expect(await rows()).toEqual(["1\tada@example.com\t12.50\tpaid", "4\tdi@example.com\t40.00\t<b>new</b>"]);
  await shot(page, "task");

  await page.getByRole("tab", { name: "Error queue" }).click();
  await page.getByRole("tab", { name: "Entries" }).click();
  await page.getByRole("tabpanel").getByRole("button", { name: /^Edit/ }).click();
  const content = page.getByRole("tabpanel").getByRole("textbox").filter({ hasText: "1.234" });
  await content.fill((await content.innerText()).replace("1.234", "1.23"));
  await shot(page, "task-errors");
  await button(page, "Retry with changes").click();
  await expect.poll(rows).toContain("3\tcy@example.com\t1.23\tpaid");
  await expect(page.getByRole("definition").getByText("1 rejected in all")).toBeVisible();

  await fromMenu(page, "Copy the task");
  await button(page, "Copy").click();
  await expect(page.getByRole("heading", { name: "events-to-warehouse-copy" })).toBeVisible();
  await expect(button(page, "Activate")).toBeVisible();
  await fromMenu(page, "Open on the canvas");
  await expect(page.locator("[data-canvas] [data-part='to-warehouse']")).toBeVisible();
});

test("tables are ticked, mapped in bulk and followed, and an edit keeps what the form does not show", {
  tag: "@slow",
}, async ({ page, weir, mariadb, faults }) => {
  const logs = Array.from({ length: 24 }, (_, n) => `CREATE TABLE log_${n} (id INT PRIMARY KEY) ENGINE=MEMORY;`);
  await mariadb.sql(`${logs.join("")}
    CREATE TABLE shop_orders (id INT PRIMARY KEY, total DECIMAL(8,2), secret TEXT);
    CREATE TABLE shop_people (id INT PRIMARY KEY, name VARCHAR(40), secret TEXT);
    CREATE TABLE stock (id INT PRIMARY KEY, amount INT);
    INSERT INTO shop_orders VALUES (1, 9.5, 'a'); INSERT INTO shop_people VALUES (1, 'Ada', 'b'); INSERT INTO stock VALUES (1, 5)`);
  await weir.call("POST /endpoints", { name: "shop", url: mariadb.url });
  await page.goto("/new-task");
  await field(region(page, "Source"), "Connection").selectOption("shop");
  await field(region(page, "Target"), "Connection").selectOption("shop");
  await next(page, "settings");
  await page.getByRole("radio", { name: "Copy, then follow every change" }).check();
  await field(page, "Rows written per second").fill("5000");
  await shot(page, "wizard-settings");
  await checkAccess(page);
  await next(page, "tables");

  await field(page, "Tick all").check();
  await expect(page.getByText("27 of 27 ticked")).toBeVisible();
  await shot(page, "wizard-tables");
  await checkAccess(page);
  await field(page, "Tick all").uncheck();
  await field(page, "Search").fill("shop_");
  await field(page, "Tick the 2 found").check();
  await next(page, "mapping");

  await field(page, "Find columns by name or type").fill("secret");
  await field(page, "Tick all").check();
  await button(page, "Not null").click();
  await expect(field(page, "Not null: shop_people.secret")).toBeChecked();
  await button(page, "Undo").click();
  await expect(field(page, "Not null: shop_people.secret")).not.toBeChecked();
  await field(page, "Not null: shop_orders.secret").check();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(field(page, "Not null: shop_orders.secret")).not.toBeChecked();
  await button(page, "Leave out").click();
  await field(page, "Find columns by name or type").fill("");
  await field(page, "Name: shop_people.name").fill("id");
  await page.keyboard.press("ArrowUp");
  await expect(
    page
      .getByRole("row")
      .filter({ has: field(page, "Name: shop_people.name") })
      .getByRole("alert"),
  ).toContainText("both be named");
  await shot(page, "wizard-mapping-tables-together");
  await field(page, "Name: shop_people.name").fill("full_name");
  await page.getByRole("tab", { name: "Tables" }).click();
  await field(page, "Tick all").check();
  await button(page, "Rename…").click();
  await field(page, "How").selectOption("Add a prefix");
  await field(page, "Text").fill("dw_");
  await button(page, "Apply").click();
  await shot(page, "wizard-mapping-tables");
  await button(page, "Review").click();
  await field(page, "Name of the task").fill("shop");
  await button(page, "Activate").click();

  const progress = page.getByRole("table", { name: "Tables" });
  await expect(progress.getByRole("row", { name: /Following/ })).toHaveCount(2);
  await expect.poll(() => mariadb.sql("SHOW TABLES LIKE 'dw%'")).toEqual(["dw_shop_orders", "dw_shop_people"]);
  await mariadb.sql("INSERT INTO shop_people VALUES (2, 'Bo', 'c')");
  await expect
    .poll(() => mariadb.sql("SELECT * FROM dw_shop_people WHERE full_name > ''"))
    .toEqual(["1\tAda", "2\tBo"]);
  await mariadb.sql("UPDATE dw_shop_orders SET total = 0");
  await progress
    .getByRole("row", { name: /shop_orders/ })
    .getByRole("button", { name: "Copy again" })
    .click();
  await button(page.getByRole("alertdialog"), "Copy again").click();
  await expect.poll(() => mariadb.sql("SELECT * FROM dw_shop_orders")).toEqual(["1\t9.50"]);
  await shot(page, "task-tables");

  const { definition, revision } = await weir.call("GET /tasks/shop");
  const mapping = `# kept by hand\n${definition.mapping}  log_*: {skip: true}\n`;
  const rare = { options: { ...definition.options, replace: "true" }, set: { read: { "Batch Size": "77" } } };
  await weir.call("PUT /tasks/shop", { ...definition, ...rare, mapping, revision });
  await page.getByRole("link", { name: "Edit" }).click();
  await button(page, "What to read").click();
  await field(page, "Search").fill("stock");
  await page.getByRole("checkbox", { name: "stock" }).check();
  await button(page, "Mapping").click();
  await page.getByRole("tab", { name: "Tables" }).click();
  await field(page, "Target table: stock").fill("dw_stock");
  await weir.call("PUT /tasks/shop", {
    ...definition,
    ...rare,
    mapping: `${mapping}# theirs\n`,
    revision: revision + 1,
  });
  faults.expectRefusal(409, "tasks");
  await button(page, "Save the changes").click();
  await button(page, "Keep mine").click();
  await button(page, "Save the changes").click();
  await expect(progress.getByRole("row", { name: /stock/ })).toContainText("Following");
  await expect.poll(() => mariadb.sql("SHOW TABLES LIKE 'dw_stock'")).toHaveLength(1);
  expect((await weir.call("GET /tasks/shop")).definition).toEqual({
    ...definition,
    ...rare,
    options: { follow: "binlog", "write-rows": "5000", replace: "true", table: "shop_orders,shop_people,stock" },
    mapping: `${mapping}  stock:\n    name: dw_stock\n`,
  });
});
