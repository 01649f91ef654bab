// What stands in for data that did not load.

/** @param {string} what @param {() => unknown} retry */
function loadFailure(what, retry) {
  const button = Catalog.el("button", { type: "button", class: "cat-button" }, "Try again");
  const notice = Catalog.el("p", { class: "cat-load-failure", role: "alert" }, `${what} could not be loaded. `, button);
  button.addEventListener("click", () => {
    notice.remove();
    void retry();
  });
  return notice;
}
