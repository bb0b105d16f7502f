import { expect, test } from "./support";
import { canvas, drag, gauge, middleOf, node } from "./support/canvas";
import { expectWires, hold, open, placesOf, revisionOf, spot } from "./support/drawing";

const unplaced = `
processors:
  make: {type: GenerateFlowFile, routes: {success: tag}}
  tag: {type: UpdateAttribute, routes: {success: log}}
  log: {type: LogAttribute, routes: {success: drop}}
`;

test.use({ hasTouch: true });

test("the wheel, buttons and fingers move the view, and hasty gestures lose nothing", { tag: "@slow" }, async ({
  page,
  weir,
}) => {
  const flow = await weir.flow("hands", unplaced);
  await open(page, flow);
  const boxOf = (name: string) => node(page, name).boundingBox();
  const start = await boxOf("tag");
  const expectView = (right: number, down: number, zoom = 1) =>
    expect
      .poll(async () => {
        const [{ x, y }, { width }] = [await middleOf(node(page, "tag")), await boxOf("tag")];
        return Math.hypot(x - middle.x - right, y - middle.y - down, width - start.width * zoom);
      })
      .toBeLessThan(2);
  const middle = await middleOf(node(page, "tag"));
  const revision = await revisionOf(weir, flow);

  await test.step("the view", async () => {
    await page.mouse.move(middle.x, middle.y);
    await page.mouse.wheel(-30, -20);
    await expectView(30, 20);
    await page.mouse.down({ button: "middle" });
    await page.mouse.move(middle.x - 30, middle.y - 20);
    await page.mouse.up({ button: "middle" });
    await expectView(0, 0);

    const touch = await page.context().newCDPSession(page);
    const fingers = (type, ...offsets: number[]) =>
      touch.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: offsets.map((offset, id) => ({ id, x: middle.x + offset, y: middle.y })),
      });
    await fingers("touchStart", -60);
    await fingers("touchStart", -60, 60);
    await fingers("touchMove", -90, 90);
    await fingers("touchEnd");
    await expectView(0, 0, 1.5);
    await page.keyboard.press("f");
    await expectView(0, 0);

    // The flow makes way for the drawer, and comes back.
    await page.mouse.wheel(0, -120);
    await expectView(0, 120);
    await page.keyboard.press("\\");
    await expect.poll(async () => (await boxOf("tag")).y).toBeLessThan(start.y);
    await page.keyboard.press("\\");
    await expectView(0, 120);
    await page.keyboard.press("f");
    await expectView(0, 0);
  });

  await test.step("a drag that is given up", async () => {
    await page.mouse.move(middle.x, middle.y);
    await page.mouse.down();
    await page.mouse.move(middle.x, middle.y + 80);
    await expectView(0, 80);
    await page.keyboard.press("Delete");
    // The step stays under the pointer while the view moves.
    const before = await boxOf("log");
    await page.mouse.wheel(0, 40);
    await expect.poll(async () => (await boxOf("log")).y).toBe(before.y - 40);
    await expectView(0, 80);
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await expectView(0, -40);
    expect(await revisionOf(weir, flow)).toBe(revision);
  });

  await test.step("gestures before the first is saved", async () => {
    const release = await hold(page, "**/edits");
    for (const name of ["make", "log"]) {
      const from = await middleOf(node(page, name));
      await drag(page, from, { x: from.x, y: from.y + 96 });
    }
    await node(page, "tag").click();
    await page.keyboard.press("Delete");
    await page.keyboard.press("Delete");
    await release();
    await expect(gauge(page, "make", "success", "log")).toBeVisible();
    expect(await placesOf(weir, flow)).toEqual({ make: { x: 0, y: 96 }, log: { x: 640, y: 96 } });
  });

  await test.step("a queue is opened after an edit has removed it, and before the page knows", async () => {
    await node(page, "log").click();
    const release = await hold(page, `**/flows/${flow}`);
    await page.keyboard.press("Shift+Delete");
    await expectWires(weir, flow, []);
    await gauge(page, "make", "success", "log").click();
    await expect(page.getByRole("tabpanel", { name: "Queue", exact: true })).toContainText("make → log");
    await release();
    await expect(node(page, "log")).toBeHidden();
    expect(await revisionOf(weir, flow)).toBe(revision + 4);
  });

  await test.step("a drag that leaves the window", async () => {
    await page.keyboard.press("f");
    const [from, edge] = [await middleOf(node(page, "make")), await spot(page, 1, 0.5)];
    await drag(page, from, { x: edge.x + 400, y: from.y });
    await expect.poll(async () => (await placesOf(weir, flow)).make.x).toBeGreaterThan(0);
    await expect(node(page, "make")).toBeInViewport();
    await expect(canvas(page)).not.toHaveAttribute("data-dragging");
  });
});
