// Moving pictures for every visible image that names a stream, through one request at a time.

import { address, repeat, request } from "./api.js";
import { el } from "./dom.js";

const PICTURES_A_SECOND = 90;
const MOST_AT_ONCE = 80;
const visible = new Set();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) visible[isIntersecting ? "add" : "delete"](target);
  for (const { target } of entries) if (!target.isConnected) observer.unobserve(target);
});

export function livePicture(stream) {
  const image = el("img", { alt: "", stream });
  observer.observe(image);
  return image;
}

export function showBlob(image, blob) {
  const previous = image.src;
  image.src = URL.createObjectURL(blob);
  image.onload = () => previous && URL.revokeObjectURL(previous);
}

export const pictureOf = async (stream, size, signal) => (await request(address("picture", { stream, size }), { signal })).blob();

async function refresh() {
  const images = [...visible].filter((image) => image.isConnected).slice(0, MOST_AT_ONCE);
  if (!images.length) return 50;
  const size = images.length <= 8 && images[0].clientWidth > 330 ? 640 : 320;
  const response = await request(address("pictures", { stream: images.map((image) => image.stream), size }));
  for (const [place, blob] of await response.formData()) showBlob(images[place], blob);
  return Math.max(120, (1000 * images.length * (size / 320)) / PICTURES_A_SECOND);
}

export const keepPicturesMoving = () => repeat(refresh, 200);
