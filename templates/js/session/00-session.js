// On a site that has a sign-in: the Sign out link, and what happens once the session is over.

const WANTED_DOWNLOAD = "catalog-download";
const SIGN_OUT = "/_auth/sign-out";

/** Whether the server says so. Of a page's own headers, a script can read only Server-Timing. */
function hasSignIn() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return visit?.serverTiming?.some(({ name }) => name === "catalog-session") ?? false;
}

/** The server's answer for this page now, or 0 if it cannot be reached. */
async function currentStatus() {
  // eslint-disable-next-line no-restricted-globals -- A site with a sign-in is never opened from file://.
  const answer = await fetch(location.href, { method: "HEAD", cache: "no-store" }).catch(() => null);
  return answer?.status ?? 0;
}

/** The back/forward cache brings a page back without asking the server, even after a sign-out. */
function guardRestoredPages() {
  const { style } = document.documentElement;
  addEventListener("pageshow", async (event) => {
    if (!event.persisted) return;
    style.opacity = "0";
    if ((await currentStatus()) === 200) style.opacity = "";
    else location.reload();
  });
}

/** Without this, search and lineage would only say that their data could not be loaded. */
function signInWhenDataFails() {
  const check = async (/** @type {Event} */ event) => {
    if (event.target instanceof HTMLScriptElement && (await currentStatus()) === 401) location.reload();
  };
  addEventListener("error", check, { capture: true });
}

/** @param {string} href */
function download(href, name = "") {
  Catalog.el("a", { href, download: name }).click();
}

/** A download that is refused shows no sign-in page, so the session is checked first. It starts after the sign-in. */
function guardDownloads() {
  document.addEventListener("click", async (event) => {
    const link = event.target instanceof Element ? event.target.closest("a[download]") : null;
    if (!(link instanceof HTMLAnchorElement) || !link.href.startsWith(`${location.origin}/`)) return;
    event.preventDefault();
    if ((await currentStatus()) !== 401) return download(link.href, link.download);
    try {
      sessionStorage.setItem(WANTED_DOWNLOAD, link.href);
    } finally {
      location.reload();
    }
  });
  try {
    const wanted = sessionStorage.getItem(WANTED_DOWNLOAD);
    sessionStorage.removeItem(WANTED_DOWNLOAD);
    if (wanted) download(wanted);
  } catch {
    // With storage switched off, the reader clicks again.
  }
}

if (hasSignIn()) {
  // A phone's header has no room for the link, so there the style sheet shows the one in the menu.
  for (const place of document.querySelectorAll(".cat-main-links, .cat-side, .cat-guest-bar")) {
    place.append(Catalog.el("a", { href: SIGN_OUT, class: "cat-sign-out" }, "Sign out"));
  }
  guardRestoredPages();
  signInWhenDataFails();
  guardDownloads();
}
