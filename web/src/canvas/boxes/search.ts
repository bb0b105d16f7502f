/** Something that can be found by typing. */
export interface Findable {
  title: string;
  /** Older names. */
  aliases?: readonly string[];
  /** In lower case. */
  words?: readonly string[];
  summary?: string;
}

const plain = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const split = (text: string) =>
  plain(text)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/** Whether all its letters come in that order, as `pdbrec` does in `putdatabaserecord`. */
function isShortFor(term: string, name: string): boolean {
  let found = 0;
  for (const letter of name) if (letter === term[found]) found++;
  return found === term.length && term[0] === name[0];
}

/** Whether it joins the start of each word, as `updattr` does those of `update` and `attribute`. */
function joinsStarts(term: string, [word, ...others]: readonly string[]): boolean {
  if (word === undefined) return term === "";
  return [...word].some((_, at) => term.startsWith(word.slice(0, at + 1)) && joinsStarts(term.slice(at + 1), others));
}

/** Whether one letter was missed, added, mistyped, or swapped with the next. */
function isSlipFor(term: string, word: string): boolean {
  let same = 0;
  while (same < term.length && term[same] === word[same]) same++;
  const [typed, meant] = [term.slice(same), word.slice(same)];
  const swapped = typed[0] === meant[1] && typed[1] === meant[0] && typed.slice(2) === meant.slice(2);
  return swapped || typed.slice(1) === meant.slice(1) || typed.slice(1) === meant || typed === meant.slice(1);
}

const shortestGuess = 4;

function scoreTerm(term: string, { title, aliases = [], words = [], summary = "" }: Findable): number {
  const name = split(title).join("");
  const others = [...aliases.map(plain), ...words];
  const ofName = split(title.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " "));
  if (ofName.includes(term)) return 10;
  if (name.startsWith(term) || ofName.some((word) => word.startsWith(term))) return 9;
  if (others.includes(term)) return 8;
  if (others.some((word) => word.startsWith(term))) return 6;
  if (name.includes(term)) return 5;
  if (split(summary).some((word) => word.startsWith(term))) return 3;
  if (term.length < shortestGuess) return 0;
  if (joinsStarts(term, ofName) || [name, ...ofName, ...others].some((word) => isSlipFor(term, word))) return 2;
  return isShortFor(term, name) ? 1 : 0;
}

/** As NiFi writes a type: perhaps with its package, and with the version of its client. */
const bareType = (typed: string) =>
  typed
    .trim()
    .replace(/^org\.apache\.nifi\.(\w+\.)*/, "")
    .replace(/(_\d+)+$/, "");

/** Those that match every word that was typed, the best first. Of equals, the shorter name is the closer one. */
export function search<Item extends Findable>(items: readonly Item[], typed: string): Item[] {
  const terms = split(bareType(typed));
  if (terms.length === 0) return [...items];
  const isNamed = ({ title, aliases = [] }: Item) =>
    [title, ...aliases].some((name) => split(name).join("") === terms.join(""));
  return items
    .map((item) => ({ item, scores: terms.map((term) => scoreTerm(term, item)) }))
    .filter(({ scores }) => scores.every(Boolean))
    .map(({ item, scores }) => ({ item, score: scores.reduce((a, b) => a + b) + (isNamed(item) ? 100 : 0) }))
    .sort((a, b) => b.score - a.score || a.item.title.length - b.item.title.length)
    .map(({ item }) => item);
}
