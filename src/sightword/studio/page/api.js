// Requests to the studio.

// Not the tab's own storage, so that the token also holds in the tab of the API's page.
export const keepToken = (token) => localStorage.setItem("token", token);

/** `crypto.randomUUID` is missing where the page is not on localhost or HTTPS. */
export const uniqueId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The response, or an error with the cause and the status, which is 0 if nothing answered. */
export async function request(method, path, body, key) {
  const token = localStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (key) headers["Idempotency-Key"] = key;
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${path}`, { method, headers, body }).catch(() => null);
  if (response?.ok) return response;
  const problem = await response?.json().catch(() => null);
  const otherwise = response ? `the studio failed (${response.status})` : "the studio did not answer";
  const cause = problem?.detail?.replace(/^image: /, "") ?? otherwise;
  throw Object.assign(new Error(cause), { status: response?.status ?? 0 });
}

export function form(fields) {
  const made = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) made.append(name, value);
  return made;
}
