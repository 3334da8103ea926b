// The example picture. The tab keeps a copy, to hand in again after the server restarts.

import { get, send } from "./api.js";
import { ask, asked, criteria } from "./state.js";

const SIDE = 672;

export const exampleCopy = () => (asked.example ? sessionStorage.getItem(asked.example) : null);

function upload(dataUrl) {
  const bytes = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
  return send("POST", "examples", new Blob([bytes]));
}

export async function useExample(file) {
  const picture = await createImageBitmap(file).catch(() => Promise.reject(new Error("That file is not a picture.")));
  const scale = Math.min(1, SIDE / Math.max(picture.width, picture.height));
  const size = { width: Math.ceil(picture.width * scale), height: Math.ceil(picture.height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d").drawImage(picture, 0, 0, size.width, size.height);
  const copy = canvas.toDataURL("image/jpeg", 0.9);
  const { example } = await upload(copy);
  sessionStorage.clear();
  sessionStorage.setItem(example, copy);
  ask({ example, q: "", pin: "" });
}

/** A search of some kind for what is being asked. */
export async function search(path, parameters, signal) {
  try {
    return await get(path, { ...criteria(), ...parameters }, signal);
  } catch (error) {
    if (error.status !== 404 || !exampleCopy()) throw error;
    await upload(exampleCopy());
    return get(path, { ...criteria(), ...parameters }, signal);
  }
}
