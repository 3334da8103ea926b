// What is typed, as a picture query and the words in quotation marks, which are to be said.

const QUOTE = String.raw`(?<!\w)["“„«][^"“”„«»]*(?:["”“»]|$)`;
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

/** Each alternative in quotation marks of its own. An "or" between such marks is a word like any other. */
export function saysInQuotes(says, [open, close] = "“”") {
  const alternatives = [[]];
  for (const [piece] of says.replace(/[“”„«»]/g, '"').matchAll(/"[^"]*"?|\||[^\s"|]+/g)) {
    if (/^(or|\|)$/i.test(piece)) alternatives.push([]);
    else alternatives.at(-1).push(piece.replaceAll('"', ""));
  }
  return alternatives.filter((words) => words.length).map((words) => open + words.join(" ") + close).join(" or ");
}

/** The reverse of `split`, for a watch or an alert. */
export const joined = (query, says) => [query, says && saysInQuotes(says, '""')].filter(Boolean).join(" that says ");
