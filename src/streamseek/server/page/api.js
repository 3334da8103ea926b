// Talking to the server.

export function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
  return `api/${path}${query && "?"}${query}`;
}

export const named = (path, name) => `${path}/${encodeURIComponent(name)}`;

/** The response, or an error with the server's own words and its `status`. */
export async function request(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  if (response.status === 401) location.reload(); // which brings up the sign-in
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const get = async (path, parameters, signal) => (await request(address(path, parameters), { signal })).json();

export async function send(method, path, body) {
  const content = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await request(address(path), { method, ...(body && content) });
  return response.status === 204 ? null : response.json();
}

export const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Repeat a job until the signal aborts, one run at a time, and not while the tab is hidden. */
export async function repeat(job, milliseconds, signal) {
  while (!signal?.aborted) {
    const pause = document.hidden ? undefined : await job().catch(() => Math.max(milliseconds, 1000));
    await sleep(pause ?? milliseconds);
  }
}
