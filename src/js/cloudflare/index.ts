export { type D1Binding, d1Store } from "./d1.js";
export { type DurableSqlStorage, durableObjectStore } from "./durable-store.js";
export { type KvBinding, kvStore } from "./kv.js";
export {
  createDurableHandler,
  type DurableHandler,
  type DurableHandlerOptions,
} from "./objects/index.js";
