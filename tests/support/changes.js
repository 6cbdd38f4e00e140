/** The change that takes a run to `revision` from the one before; 1 creates it. */
export const change = (id, revision, { summary, ...fields } = {}) => ({
  id,
  expected: revision === 1 ? null : revision - 1,
  revision,
  head: `{"revision":${revision}}`,
  append: [{ revision }],
  summary: { id, revision, status: "running", createdAt: 1, updatedAt: 1, pending: [], ...summary },
  ...fields,
});

/** What `load` gives after the changes from 1 to `revision`. */
export const loadedAt = (revision) => ({
  revision,
  head: `{"revision":${revision}}`,
  log: Array.from({ length: revision }, (_, index) => ({ revision: index + 1 })),
});
