// Stands in for the loaders in src/js/wasm: tests/browser.rs hands in the driver that it compiled.
let engine;

export function useEngine(prepare, operate, snapshotLimit) {
  engine = { prepare, operate, snapshotLimit };
}

export const load = () => engine;
