// Steps for `scriptedModel`, which stands in for a real model so that no example needs a key.

/** The model calls this tool. */
export const call = (name, args = {}) => ({ toolCalls: [{ name, arguments: args }] });

/** The model repeats the last result, which shows what it was told. */
export const repeatResult = ({ messages }) => `The model was told: ${messages.at(-1).content}`;
