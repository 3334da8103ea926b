// Numbers and times in words.

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(100 * score)}%`;

export function clock(seconds) {
  const date = new Date(1000 * seconds);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "short", timeStyle: "short" });
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** How far back each kind of stored thing goes, given the words for each. */
export function reach(status, kinds) {
  const parts = Object.entries(kinds).filter(([kind]) => status?.reach[kind]).map(([kind, words]) => `${words} back to ${clock(status.reach[kind])}`);
  return parts.length ? `${parts.join(", ")}.` : "";
}

/** How the server read the words, where that is not simply as typed, and what it warns of. */
export function reading({ understood, warnings }, typed) {
  const isAsTyped = !understood || understood.toLowerCase() === `[${typed.trim().replace(/\s+/g, " ").toLowerCase()}]`;
  return [...(isAsTyped ? [] : [`Understood as ${understood}.`]), ...warnings].map((note) => ` ${note}`).join("");
}
