export { type Script, type ScriptedModel, type Step, scriptedModel } from "./scripted-model.js";
export { type StoreCase, storeSuite } from "./suite/index.js";
