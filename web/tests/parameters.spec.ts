import { writeFileSync } from "node:fs";
import { checkAccess, expect, shot, test } from "./support";

const greeting = `
parameters:
  greeting: {value: hello, description: What each FlowFile says.}
variables: {region: north}
processors:
  make: {type: GenerateFlowFile, schedule: 100 millis, routes: {success: say}}
  say:
    type: UpdateAttribute
    properties: {said: "#{greeting} \${region}"}
    routes: {success: keep}
  keep: {type: UpdateAttribute, disabled: true, routes: {success: drop}}
`;

test("parameters, variables and contexts change a running flow, and a secret is never shown back", {
  tag: "@slow",
}, async ({ page, weir }) => {
  const flow = await weir.flow("orders", greeting, { start: true, host: true });
  const queue = `GET /flows/${flow}/queue?from=say&relationship=success&to=keep&limit=500`;
  const says = (text: string) => expect.poll(async () => JSON.stringify(await weir.call(queue))).toContain(`"${text}"`);

  await page.goto(`/flows/${flow}`);
  const inspector = page.getByRole("complementary", { name: "Inspector" });
  await inspector.getByRole("button", { name: "Edit region" }).click();
  await inspector.getByLabel("Value").fill("south");
  await expect(inspector).toContainText("This pauses say for a moment.");
  const theirs = [{ op: "set-variable", name: "region", value: "east" }];
  await weir.call(`POST /flows/${flow}/edits`, { revision: 1, edits: theirs });
  await expect(inspector).toContainText("Someone has changed it meanwhile. Its value is now: east");
  await shot(page, "values-inspector");
  await page.keyboard.press("Enter");
  await expect(inspector.getByRole("button", { name: "Edit region" })).toBeFocused();
  await says("hello south");

  await page.goto("/parameters");
  const parameters = page.getByRole("region", { name: "Parameters" });
  await parameters.getByRole("button", { name: "Edit greeting" }).click();
  await parameters.getByLabel("Value").fill("hola");
  await parameters.getByRole("button", { name: "Add a parameter" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Cancel" }).click();
  await parameters.getByRole("button", { name: "Save" }).click();
  await says("hola south");

  writeFileSync(`${weir.folder}/greeting.txt`, "salut\n");
  await parameters.getByRole("button", { name: "Edit greeting" }).click();
  await parameters.locator("summary").click();
  await parameters.getByRole("textbox", { name: /^File/ }).fill(`${weir.folder}/greeting.txt `);
  await expect(parameters.getByLabel("Secret")).toBeChecked();
  await parameters.getByLabel("Secret").uncheck();
  await shot(page, "values-file");
  await parameters.getByRole("button", { name: "Save" }).click();
  await says("salut south");
  await expect(parameters.getByRole("listitem")).not.toContainText("Secret");
  await parameters.getByRole("button", { name: "Edit greeting" }).click();
  await parameters.getByRole("textbox", { name: /^File/ }).clear();
  await parameters.getByRole("textbox", { name: /^Environment/ }).pressSequentially("HOME");
  await parameters.getByLabel("Secret").uncheck();
  await parameters.getByRole("button", { name: "Save" }).click();
  await says(`${process.env.HOME} south`);

  await parameters.getByRole("button", { name: "Add a parameter" }).click();
  await parameters.getByLabel("Name").fill("greeting");
  await parameters.getByRole("button", { name: "Save" }).click();
  await expect(parameters.getByRole("alert")).toHaveText("One with this name already exists.");
  await parameters.getByLabel("Name").fill("token");
  await parameters.getByLabel("Secret").check();
  await parameters.getByLabel("Value").fill("hunter2");
  await parameters.getByRole("button", { name: "Save" }).click();
  await expect(parameters.getByRole("listitem").filter({ hasText: "token" })).toContainText("••••••••");
  await parameters.getByRole("button", { name: "Edit token" }).click();
  await parameters.getByLabel("Secret").uncheck();
  await expect(parameters.getByLabel("Value")).toHaveAccessibleDescription(/Saving forgets the stored secret/);
  await parameters.getByRole("button", { name: "Cancel" }).click();
  expect((await weir.call(`GET /flows/${flow}`)).secrets).toEqual([{ group: "", name: "token" }]);

  await weir.call("POST /contexts", { name: "base", parameters: [{ name: "greeting", value: "hi" }] });
  await page.goto("/parameters?context=new");
  await page.getByLabel("Name").fill("production");
  await page.getByLabel("Inherits from").selectOption({ label: "base" });
  await page.getByRole("button", { name: "Add a parameter" }).click();
  await page.keyboard.type("password");
  const password = page.getByRole("group", { name: "password" });
  await password.getByLabel("Secret").check();
  await password.getByLabel("Value").fill("hunter2");
  await page.getByRole("button", { name: "Create" }).click();
  await expect(page.getByRole("heading", { name: "production" })).toBeVisible();
  await expect(password.getByLabel("Value")).toHaveValue("");

  await page.getByRole("link", { name: "orders" }).click();
  await page.getByLabel("Parameter context").selectOption({ label: "production" });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(parameters).toContainText(/From \$HOME.*If that is missing, the context base gives the value/s);
  await parameters.getByRole("button", { name: "Edit greeting" }).click();
  await parameters.getByRole("textbox", { name: /^Environment/ }).clear();
  await parameters.getByRole("button", { name: "Save" }).click();
  await says("hi south");
  await expect(parameters).toContainText("The context base gives the value that is used.");
  await shot(page, "values-flow");
  await checkAccess(page);

  await page.getByRole("link", { name: "production" }).click();
  await page.getByRole("button", { name: "Override greeting here" }).click();
  await page.getByRole("group", { name: "greeting" }).getByLabel("Value").fill("ahoy");
  await expect(page.getByText("Saving pauses these for a moment, if they run: orders/say.")).toBeVisible();
  await shot(page, "values-context");
  await page.getByRole("button", { name: "Save" }).click();
  await says("ahoy south");
  await expect(page.getByRole("table", { name: "Inherited" })).toContainText("Overridden");
  await expect(page.getByRole("button", { name: "Delete" })).toBeDisabled();
  expect(await page.evaluate("document.body.innerHTML + JSON.stringify(sessionStorage)")).not.toContain("hunter2");

  await page.getByRole("button", { name: "Remove base" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("table", { name: "Inherited" })).toBeHidden();
  await page.getByRole("link", { name: "base" }).click();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("link", { name: "base" })).toBeHidden();
});
