// What a person has chosen so far. It is kept in this tab, for each file and each spec that they started from.

export const drafts = {
  get: (batch, spec) => JSON.parse(sessionStorage.getItem(`evenhand.draft.${batch}.${spec ?? ""}`)),
  set: (batch, spec, draft) => sessionStorage.setItem(`evenhand.draft.${batch}.${spec ?? ""}`, JSON.stringify(draft)),
};

export const protectedNames = (spec) => (spec.context_schema.protected ?? []).map((part) => part.column).filter(Boolean);
export const pairsOf = (names) => names.flatMap((one, at) => names.slice(at + 1).map((other) => [one, other]));

// `crossed` stands for every pair of the protected columns, whichever they come to be.
export function newDraft({ name, ...given }) {
  const spec = structuredClone({ context_schema: {}, ...given });
  spec.metrics &&= spec.metrics.map((metric) => (typeof metric === "string" ? { id: metric } : metric));
  const pairs = pairsOf(protectedNames(spec));
  const crossed = pairs.length > 0 && JSON.stringify(pairs) === JSON.stringify(spec.context_schema.intersections);
  if (crossed) delete spec.context_schema.intersections;
  return { spec, crossed, name: name ?? "" };
}

export function specOf({ spec, crossed, json }) {
  if (json !== undefined) return JSON.parse(json);
  const own = spec.context_schema.intersections ?? [];
  const added = crossed ? pairsOf(protectedNames(spec)).filter((pair) => !own.some((set) => set.length === 2 && pair.every((name) => set.includes(name)))) : [];
  return added.length ? { ...spec, context_schema: { ...spec.context_schema, intersections: [...own, ...added] } } : spec;
}
