export { approve, dismiss, reject, respond } from "./answers.js";
export { AskanceError, type ErrorCode, type ErrorDetails } from "./error.js";
export type * from "./types/agent.js";
export type * from "./types/json.js";
export type * from "./types/model.js";
export type * from "./types/request.js";
export type * from "./types/run.js";
export type * from "./types/store.js";
export type * from "./types/tool.js";
