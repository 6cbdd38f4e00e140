export type { HandlerAgentOptions, HandlerConfig } from "./agents.js";
export * from "./client/index.js";
export type { CorsOptions } from "./cors.js";
export type { HandlerOptions, Identity } from "./gateway.js";
export { createHandler, type Handler, type Lifetime } from "./handler.js";
