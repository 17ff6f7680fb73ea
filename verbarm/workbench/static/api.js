// Talking to the server. A refusal becomes an Error with the server's own words.

export const url = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The workbench is not answering. Try again when it is back.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The workbench failed (${response.status}). Its terminal says why.`);
}

export const get = async (path, query) => (await request(url(path, query))).json();

export async function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, options)).json();
}

/** Save a file. A link would show a refusal as a page of JSON. */
export async function download(name, path, query) {
  const href = URL.createObjectURL(await (await request(url(path, query))).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
