/** In workerd, importing a wasm file gives it compiled. */
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}
