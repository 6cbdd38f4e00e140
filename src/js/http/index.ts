export type { HandlerAgentOptions, HandlerConfig } from "./agents.js";
export * from "./client/index.js";
export type { CorsOptions } from "./cors.js";
export { createHandler, type Handler } from "./handler.js";
export type { ContextSource, HandlerOptions, Identity } from "./handler-options.js";
export type { HostMethods, Lifetime } from "./host-methods.js";
export { type LinkSigner, type LinkSubject, signLink } from "./links/token.js";
