// On a narrow screen, a button shows the side bar in place of the page.

/** @param {HTMLElement} button */
function enhanceMenu(button) {
  /** @param {boolean} isOpen */
  function show(isOpen) {
    button.ariaExpanded = String(isOpen);
    showTreeOnceVisible();
  }

  button.addEventListener("click", () => show(button.ariaExpanded !== "true"));
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || button.ariaExpanded !== "true") return;
    show(false);
    button.focus();
  });
  // Going back may restore the page as it was left, with the menu over it.
  for (const event of ["pagehide", "hashchange"]) addEventListener(event, () => show(false));
  button.hidden = false;
}

const menuButton = document.querySelector("[data-catalog-menu]");
if (menuButton instanceof HTMLElement) enhanceMenu(menuButton);
showTreeOnceVisible();
addEventListener("resize", showTreeOnceVisible);
