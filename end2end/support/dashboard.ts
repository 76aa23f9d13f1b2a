// The dashboard as a reader uses it.

import { expect, type Locator, type Page } from "@playwright/test";

export class Dashboard {
  readonly log: Locator;
  readonly rows: Locator;
  readonly graph: Locator;
  readonly scope: Locator;
  readonly live: Locator;
  readonly pill: Locator;
  readonly searchBox: Locator;

  constructor(private readonly page: Page) {
    this.log = page.locator(".log");
    this.rows = page.locator(".row");
    this.graph = page.locator(".graph > svg");
    this.scope = page.locator(".scope h2");
    this.live = page.locator(".live");
    this.pill = page.locator(".pill");
    this.searchBox = page.locator(".search input");
  }

  async open(url: string): Promise<void> {
    await this.page.goto(url);
    await this.started();
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.started();
  }

  /** Until then the page is the server's copy, which is about to be replaced. */
  async started(): Promise<void> {
    await expect(this.page.locator("html")).toHaveAttribute("data-started");
  }

  node(name: string): Locator {
    return this.graph.locator(".node").and(this.page.getByLabel(name, { exact: true }));
  }

  /** Clicks a node, or a chain by its header. */
  async select(shape: Locator): Promise<void> {
    await shape.locator("> .label").click();
    await expect(shape).toHaveAttribute("aria-pressed", "true");
  }

  async search(text: string): Promise<void> {
    await this.searchBox.fill(text);
    await this.page.keyboard.press("Enter");
  }

  async choose(menu: string, item: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name: menu }).click();
    await this.page.locator(".popover").getByRole("link", { name: item }).click();
  }

  /**
   * Scrolls to one end, a screen at a time, and returns the first line of every record passed, oldest
   * first. Each screen must hold the edge of the one before, so a jump is an error.
   */
  async scrollThrough(direction: "up" | "down" = "up"): Promise<string[]> {
    await expect(this.log).toHaveAttribute("aria-busy", "false");
    await expect(this.rows.first()).toBeAttached();
    return this.log.evaluate(async (log, up) => {
      const frame = () => new Promise(requestAnimationFrame);
      const isAtTheEnd = () =>
        up
          ? log.scrollTop === 0 && log.querySelector(".log-head")?.textContent === "No earlier lines"
          : document.querySelector(".pill[hidden]") !== null;
      const passed: { id: string | null; text: string }[] = [];
      for (let wasAtTheEnd = false; ; ) {
        await frame();
        await frame();
        const drawn = [...log.querySelectorAll(".row")].map((row) => ({
          id: row.getAttribute("data-id"),
          text: row.querySelector(".headline")?.textContent ?? "",
        }));
        if (up) drawn.reverse();
        const edge = passed.at(-1);
        const known = drawn.findIndex((row) => row.id === edge?.id);
        if (edge && known < 0) {
          throw new Error(`the list jumped from "${edge.text}" to "${drawn[0]?.text}"`);
        }
        passed.push(...drawn.slice(known + 1));
        // The last page arrives a frame before the list makes room for it.
        if (wasAtTheEnd && isAtTheEnd()) return (up ? passed.reverse() : passed).map((row) => row.text);
        wasAtTheEnd = isAtTheEnd();
        log.scrollBy(0, up ? -log.clientHeight : log.clientHeight);
      }
    }, direction === "up");
  }
}
