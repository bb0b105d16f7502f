import { writeFileSync } from "node:fs";
import { checkAccess, expect, shot, test } from "./support";
import { gauge, node } from "./support/canvas";
import { jamming, rejecting } from "./support/troubles";

test("the overview makes flows from an example and from a file, and shows their health and charts", {
  tag: "@slow",
}, async ({ page, weir, faults }) => {
  faults.expectRefusal(422, "/flows");
  faults.expectOutage();
  await page.goto("/");
  await expect(page.getByRole("link", { name: "New sync task" })).toBeVisible();
  await shot(page, "overview-empty");
  await page.getByRole("button", { name: "See the examples" }).click();
  await expect(page.getByRole("radio", { name: /^sensors/ })).toBeChecked();
  await page.getByLabel("Start it at once").check();
  await shot(page, "overview-example");
  await checkAccess(page);
  await page.getByRole("button", { name: "Create" }).click();
  await expect(node(page, "measure")).toBeVisible();

  await page.getByRole("link", { name: "Weir" }).click();
  await page.getByRole("button", { name: "New flow" }).click();
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page.getByRole("alert")).toHaveText("Give it a name.");
  await page.getByRole("tab", { name: "File" }).click();
  const upload = async (buffer: Buffer) => {
    await page.getByLabel("Flow file").setInputFiles({ name: "flow.yaml", mimeType: "text/yaml", buffer });
    await page.getByRole("button", { name: "Create" }).click();
  };
  const text = `weir: 1\nname: año\n${rejecting}`;
  await page.getByLabel("Start it at once").check();
  await upload(Buffer.from(text, "latin1"));
  await expect(page.getByRole("alert")).toContainText(/Line 2: .*UTF-8/);
  await expect(page.getByRole("button", { name: "Stop sensors" })).toBeInViewport({ ratio: 1 });
  await shot(page, "overview-bad-file");
  await upload(Buffer.from(text.replaceAll("  ", "\u00a0 ")));
  await expect(page.getByRole("alert")).toContainText(/Line \d+: .*no-break space/);
  await upload(Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(node(page, "parse")).toBeVisible();

  await weir.flow("<b>archive of all the orders that were ever placed in any of our shops", jamming);
  await page.getByRole("link", { name: "Weir" }).click();
  const rows = page.getByRole("table", { name: "Flows" }).locator("tbody tr");
  await expect(rows).toHaveText([/Needs attention.*año/, /Stopped.*<b>archive/, /Healthy.*sensors/]);
  await expect(rows.first().getByRole("link", { name: "3", exact: true })).toBeVisible();
  await expect(rows.last()).toContainText(/[1-9][\d.]*\/s/);
  await shot(page, "overview");
  await checkAccess(page);

  await page.getByRole("tab", { name: "In trouble" }).click();
  await expect(rows).toHaveCount(1);
  await page.getByRole("button", { name: "More for año" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await expect(page.getByRole("alertdialog")).toContainText("Its error queue is lost: 3 FlowFiles.");
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("Nothing matches.")).toBeVisible();
  await page.getByRole("tab", { name: "All" }).click();
  await page.getByRole("searchbox").fill("SENS");
  await page.getByRole("button", { name: "Stop sensors" }).click();
  await expect(rows).toHaveText([/Stopped.*sensors/]);
  await page.getByRole("button", { name: "Start sensors" }).click();
  await expect(rows).toHaveText([/Healthy.*sensors/]);

  await weir.call("POST /endpoints", { name: "files", url: weir.folder });
  await weir.call("POST /endpoints", { name: "copy", url: `sqlite:${weir.folder}/copy.db` });
  writeFileSync(`${weir.folder}/rows.json`, '{"id": 1}');
  const ends = { source: { endpoint: "files", files: "rows.json" }, targets: [{ endpoint: "copy" }] };
  await weir.call("POST /tasks", { name: "yearly", ...ends, options: { cron: "0 30 2 1 7 ?" }, host: true });
  await page.getByRole("searchbox").clear();
  await page.getByRole("button", { name: "Start yearly" }).click();
  await expect(rows.last()).toContainText(/Waiting.*yearly.*Sync task.*Next run: Jul 1/);

  await Promise.all(Array.from({ length: 24 }, (_, at) => weir.flow(`zone ${at}`)));
  await expect(rows).toHaveCount(25);
  await page.getByRole("button", { name: "Show more" }).click();
  await expect(rows).toHaveCount(27);
  await expect(rows.last()).toContainText("zone 23");
  await page.getByRole("searchbox").fill("ＳＨＯＰＳ árchive");
  await expect(rows).toHaveText([/<b>archive/]);
  await page.getByRole("searchbox").clear();

  // These come last, as the first point of a history takes ten seconds.
  await page.getByRole("button", { name: "More for sensors" }).click();
  await page.getByRole("menuitem", { name: "Charts" }).click();
  const charts = page.getByRole("tabpanel", { name: "Charts" });
  await expect(charts.getByRole("figure", { name: "FlowFiles" })).toContainText(/In: .* most (?!0\/s)/, {
    timeout: 30_000,
  });
  await charts.getByRole("tab", { name: "5 min", exact: true }).click();
  await shot(page, "charts");
  await node(page, "read").click();
  await expect(charts.getByRole("figure", { name: "Time at work" })).toContainText(/Busy: latest \d+%/);
  await gauge(page, "sort", "unmatched", "batch").click();
  await page.getByRole("tab", { name: "Charts" }).click();
  await expect(charts.getByRole("region", { name: "sort → batch" })).toContainText(/Queued: latest \d+/);
  await checkAccess(page);

  await page.getByRole("link", { name: "Weir" }).click();
  await expect(page.getByRole("figure", { name: "Memory" })).toContainText(/latest [\d.]+ MB/, { timeout: 30_000 });
  await weir.kill();
  await expect(page.getByText("These numbers are from")).toBeVisible();
  await expect(rows).toHaveCount(25);
});
