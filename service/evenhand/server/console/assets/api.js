// The public API, as any portal would call it. The key lives in this tab alone.

const KEY = "evenhand.key";

export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (secret) => sessionStorage.setItem(KEY, secret),
  forget: () => sessionStorage.removeItem(KEY),
};

const authorization = () => (key.get() ? { Authorization: `Bearer ${key.get()}` } : {});
const UNREACHABLE = "The service cannot be reached. Check the connection, and try again.";

export function queryString(query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined && value !== null));
  return text.size ? `?${text}` : "";
}

function refusal(status, body) {
  return Object.assign(new Error(body?.detail ?? `The service answered with status ${status}.`), body, { status });
}

async function request(path, { query, body, headers, ...options } = {}) {
  const response = await fetch(`v1/${path}${queryString(query)}`, {
    credentials: "omit",
    headers: { ...authorization(), ...(body && { "Content-Type": "application/json" }), ...headers },
    body: body && JSON.stringify(body),
    ...options,
  }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const get = async (path, query, options) => (await request(path, { query, ...options })).json();
export const post = async (path, body) => (await request(path, { method: "POST", body })).json();
export const patch = async (path, body) => (await request(path, { method: "PATCH", body })).json();
// A filter is a CSV record, so a name with a comma needs quotes.
export const record = (...names) => names.map((name) => `"${name.replaceAll('"', '""')}"`).join(",");

export async function getAll(path, query, cursor = "id") {
  const all = [];
  for (let more = true; more; ) {
    const page = await get(path, { ...query, limit: 100, starting_after: all.at(-1)?.[cursor] });
    all.push(...page.data);
    more = page.has_more;
  }
  return all;
}

export async function download(path, type, query, signal) {
  return (await request(path, { query, signal, headers: { Accept: type } })).blob();
}

// fetch cannot tell how much of a file has been sent.
export function upload(file, query, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `v1/batches${queryString(query)}`);
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    sending.onload = () => (sending.status < 300 ? resolve(sending.response) : reject(refusal(sending.status, sending.response)));
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}
