// Requests to the studio.

export function keepToken(token) {
  sessionStorage.setItem("token", token);
}

/** The response, or an error with the cause and the status, which is 0 if nothing answered. */
export async function request(method, path, body) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${path}`, { method, headers, body }).catch(() => null);
  if (response?.ok) return response;
  const problem = await response?.json().catch(() => null);
  const otherwise = response ? `the studio failed (${response.status})` : "the studio is not answering";
  throw Object.assign(new Error(problem?.detail ?? otherwise), { status: response?.status ?? 0 });
}

export const get = async (path) => (await request("GET", path)).json();

export function upload(path, image, fields = {}) {
  const form = new FormData();
  form.append("image", image);
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return request("POST", path, form);
}
