// A picture of a stream, with the box of what matched, and covered whenever it is not live.

import { classes, html, useRef, useState } from "../core/html.js";
import { useLivePicture } from "../core/pictures.js";
import { troubleOf, useServer } from "../core/server.js";

export const NO_PICTURE = "Waiting for a picture…";

/** Gives a picture's proportions, and the handler of the event that tells them. */
export function useProportions() {
  const [proportions, setProportions] = useState();
  const measure = ({ target }) => setProportions((target.naturalWidth ?? target.videoWidth) / (target.naturalHeight ?? target.videoHeight));
  return [proportions, measure];
}

/** The drawing has the picture's proportions, so the two are letterboxed alike. */
export function Outline({ box, proportions }) {
  if (!box || !proportions) return null;
  const [left, top, right, bottom] = box;
  return html`
    <svg class="outline" viewBox="0 0 ${proportions} 1" aria-hidden="true">
      <rect x=${left * proportions} y=${top} width=${(right - left) * proportions} height=${bottom - top} />
    </svg>`;
}

export function LiveScreen({ stream, box, isTerse }) {
  const canvas = useRef();
  const trouble = troubleOf(useServer(), stream);
  const { proportions, isFresh } = useLivePicture(stream, !trouble, canvas);
  const isLive = isFresh && !trouble;
  return html`
    <span class=${classes({ screen: true, covered: !isLive })}>
      <canvas key=${stream} ref=${canvas} aria-hidden="true" />
      ${isLive && html`<${Outline} box=${box} proportions=${proportions} />`}
      ${!isLive && !isTerse && html`<span class=${classes({ notice: true, patient: !trouble })}>${trouble ?? NO_PICTURE}</span>`}
    </span>`;
}
