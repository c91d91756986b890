// The one way in which scripts talk to the site.

const TIMEOUT_MS = 15_000;
const SUGGESTIONS = 8;
const TROUBLES = { 401: "session", 403: "session", 404: "gone" };
const REFUSALS = [400, 409]; // the site is well, and its answer says why not

// Gives { ok, status, page, json, trouble } and never throws. `page` is the answer's parsed HTML. `trouble` is
// "offline", "session", "gone" or "server", or undefined if the site dealt with the request.
export async function send(url, { method = "GET", body, json, signal } = {}) {
  // The cookie, unlike the page's token, is still right after logging in again in another tab.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  body?.delete("csrfmiddlewaretoken");
  try {
    const response = await fetch(url, {
      method,
      headers: { "X-CSRFToken": token, ...(json && { "Content-Type": "application/json" }) },
      body: json ? JSON.stringify(json) : body,
      keepalive: method !== "GET",
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), signal].filter(Boolean)),
    });
    return read(response, await response.text());
  } catch {
    return { ok: false, trouble: "offline" };
  }
}

function read({ ok, status, headers, redirected, url }, text) {
  if (redirected && new URL(url).pathname.endsWith("/login/")) return { ok: false, status, trouble: "session" };
  const type = headers.get("Content-Type") ?? "";
  return {
    ok,
    status,
    page: type.includes("html") ? new DOMParser().parseFromString(text, "text/html") : undefined,
    json: type.includes("json") && text ? JSON.parse(text) : undefined,
    trouble: ok || REFUSALS.includes(status) ? undefined : (TROUBLES[status] ?? "server"),
  };
}

export async function suggestedTags(url, typed, filters = {}) {
  const { json } = await send(`${url}?${new URLSearchParams({ q: typed, page_size: SUGGESTIONS, ...filters })}`);
  return (json?.results ?? []).map((tag) => tag.name);
}
