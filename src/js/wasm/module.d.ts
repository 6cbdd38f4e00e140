/** In workerd, importing a wasm file gives it compiled. */
declare module "*.wasm" {
  const module: WebAssembly.Module;
  export default module;
}

/** The same, as Next.js and Vercel ask for it in their edge runtime. */
declare module "*.wasm?module" {
  const module: WebAssembly.Module;
  export default module;
}

/** The build puts the wasm here, as text. */
declare module "#base64" {
  const base64: string;
  export default base64;
}
