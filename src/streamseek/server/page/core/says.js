// What is typed, as a picture query and the words in quotation marks, which are to be said.

const QUOTE = String.raw`["“„«][^"“”„«»]*(?:["”“»]|$)`;
const QUOTES = new RegExp(String.raw`${QUOTE}(?:\s*(?:or|\|)\s*${QUOTE})*`, "gi");
const SAYS = /\s*\b(?:(?:that|which|and)\s+)?(?:says|saying)\s+(?=["“„«])/i;
const LOOSE_JOINS = /^(?:and|with)\s+|\s+(?:and|with)$/gi;

/** After "says" only what follows it is said, so that `"a flooded street" that says "evacuate"` works too. */
export function split(typed) {
  const keyword = SAYS.exec(typed);
  const [before, after] = keyword ? [typed.slice(0, keyword.index), typed.slice(keyword.index + keyword[0].length)] : ["", typed];
  const quotes = (after.match(QUOTES) ?? []).filter((quote) => /[\p{L}\p{N}]/u.test(quote));
  const rest = `${before} ${after.replace(QUOTES, " ")}`.replace(/\s+/g, " ").trim();
  return { q: after.match(QUOTES) ? rest.replace(LOOSE_JOINS, "").replace(/^(?:and|with)$/i, "") : typed.trim(), says: quotes.join(" or ") };
}

/** The reverse, for a watch or an alert. */
export function joined(query, says) {
  const quotes = says && (/["“„«]/.test(says) ? says : says.split(/\s+or\s+|\s*\|\s*/i).map((each) => `"${each}"`).join(" or "));
  return [query, quotes].filter(Boolean).join(" that says ");
}

/** For a sentence, where it stands without quotes of its own. */
export const plainSays = (says) => says.replace(/["“”„«»]/g, "");
