// What makes a page unreadable on a narrow screen.

import type { Page } from "@playwright/test";

/** Whatever scrolls sideways or is off the screen, and text that has too little room to be read. */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    // The graph is panned, code scrolls in its own box, and the rest is for screen readers.
    const exempt = "svg, pre, .visually-hidden, .pipelines thead, .jump-button, .copy";
    const nameOf = (element: Element) => `<${element.localName} class="${element.className}"> ${element.textContent?.slice(0, 30)}`;
    const faults = new Set<string>();

    for (const element of [document.documentElement, ...document.body.querySelectorAll("*")]) {
      const scrolls = element === document.documentElement || /auto|scroll/.test(getComputedStyle(element).overflowX);
      if (scrolls && !element.closest(exempt) && element.scrollWidth > element.clientWidth + 1) {
        faults.add(`scrolls sideways: ${nameOf(element)}`);
      }
    }

    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const [text, parent] = [texts.currentNode.textContent?.trim() ?? "", texts.currentNode.parentElement];
      if (!text || !parent?.checkVisibility({ visibilityProperty: true }) || parent.closest(exempt)) continue;
      const range = document.createRange();
      range.selectNode(texts.currentNode);
      const area = range.getBoundingClientRect();
      let [left, right] = [area.left, area.right];
      for (let outer: Element | null = parent; outer && !outer.matches(".content"); outer = outer.parentElement) {
        if (getComputedStyle(outer).overflowX === "visible") continue;
        const clip = outer.getBoundingClientRect();
        [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
      }
      const lines = new Set([...range.getClientRects()].map((line) => Math.round(line.top))).size;
      // What follows an ellipsis is left out on purpose.
      const followsAnEllipsis = right <= left && parent.closest(".clip, .cause, .headline, th") !== null && parent.clientWidth === 0;
      if (left < -1 || right > innerWidth + 1) faults.add(`off the screen: ${nameOf(parent)}`);
      if (lines > 2 && area.width < 100) faults.add(`runs down a narrow column: ${nameOf(parent)}`);
      if (right - left < Math.min(area.width - 1, 40) && !followsAnEllipsis) faults.add(`clipped away: ${nameOf(parent)}`);
    }
    return [...faults];
  });
}
