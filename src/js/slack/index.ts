export {
  createSlackHandler,
  type SlackHandler,
  type SlackHandlerOptions,
} from "./handler.js";
export type { SlackUser } from "./interaction.js";
export { type SlackNotifierOptions, slackNotifier } from "./notifier.js";
