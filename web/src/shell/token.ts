const KEY = "robolab.token";

/**
 * The token arrives in the fragment of the page's address, which browsers keep out of requests and referrers.
 * It is moved from there to the tab's storage, because a presenter's address bar is often on a projector.
 */
export function controlToken(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  try {
    if (given) {
      sessionStorage.setItem(KEY, given);
      history.replaceState(null, "", location.pathname + location.search);
    }
    return sessionStorage.getItem(KEY);
  } catch {
    // Storage can be switched off, and the address is then the only place for it.
    return given;
  }
}
