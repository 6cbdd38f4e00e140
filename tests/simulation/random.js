/** Choices that follow from a seed alone. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x2c1b3c6d);

  /** A Weyl sequence through MurmurHash3's finaliser, in [0, 1). */
  function fraction() {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  const between = (low, high) => low + Math.floor(fraction() * (high - low + 1));
  const chance = (probability) => fraction() < probability;
  return {
    between,
    chance,
    pick: (items) => items[between(0, items.length - 1)],
    some: (items, probability) => items.filter(() => chance(probability)),
    /** One key of `{ key: weight }`. */
    weighted(weights) {
      let rest = fraction() * Object.values(weights).reduce((sum, weight) => sum + weight);
      return Object.keys(weights).find((key) => {
        rest -= weights[key];
        return rest < 0;
      });
    },
  };
}
