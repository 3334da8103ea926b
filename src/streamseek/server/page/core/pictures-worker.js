// Fetches and decodes a batch of pictures. On the page's own thread, that would hold up typing for tens of milliseconds.

const TIMEOUT_MILLISECONDS = 5000;

async function picturesAt(url) {
  const parts = await (await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) })).formData();
  return Promise.all([...parts].map(async ([place, blob]) => [place, await createImageBitmap(blob)]));
}

/** Answers with pairs of a place in the request and its picture. A failure gives none, so the shown ones expire. */
self.onmessage = async ({ data: url }) => {
  const pictures = await picturesAt(url).catch(() => []);
  self.postMessage(pictures, pictures.map(([, picture]) => picture));
};
