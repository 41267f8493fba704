// Goes in front of a report's own scripts. After the page has loaded, it runs the test's `visit` and leaves what that
// returns in the document, where Chromium's --dump-dom shows it.

const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);

// Clicks whatever is drawn at the node's place, as a mouse would.
function click(node) {
  node.scrollIntoView({ block: "center", inline: "nearest" });
  const box = node.getBoundingClientRect();
  const target = document.elementFromPoint(box.left + 10, box.top + box.height / 2);
  target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

// The page's own policy blocks a request, and the console then says so; this catches one without the policy.
addEventListener("load", () => {
  for (const request of performance.getEntriesByType("resource")) console.error(`requested ${request.name}`);
  const seen = JSON.stringify(visit());
  document.documentElement.textContent = seen.replace(/[^ -~]|[<>&]/g, (character) =>
    "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0"));
});
