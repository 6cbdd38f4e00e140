// Stands in for the loaders in src/js/wasm. The test runner's module has all that the crate exports.
const RUNNER = "/wasm-bindgen-test";

export const load = () => import(RUNNER);
