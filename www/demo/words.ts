// A tool's result as a person would write it, without the JSON around it.

const labelOf = (name: string): string =>
  name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());

function inWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value ?? "none");
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  return Object.entries(value)
    .map(([name, member]) => `${labelOf(name)}: ${inWords(member)}`)
    .join(", ");
}

export function wordsOf(result: string): string {
  try {
    return inWords(JSON.parse(result));
  } catch {
    return result;
  }
}

/** What was chosen in answer to `ask_user_question`. */
export function picksOf(result: string): string {
  const answers: { labels?: string[]; freeText?: string }[] = JSON.parse(result).answers;
  return answers.flatMap(({ labels = [], freeText = [] }) => labels.concat(freeText)).join(", ");
}
