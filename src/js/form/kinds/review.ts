import type { InputRequest } from "../../types/request.js";
import { isRequester } from "../audience.js";
import { type Action, APPROVE, type Body, REJECT } from "./body.js";

const WITHDRAW: Action = { label: "withdraw" };

/** A requester sees this only if the rule lets them vote. They may still withdraw. */
export const review = (request: InputRequest, actor?: string): Body => ({
  actions: [APPROVE, REJECT, ...(isRequester(request, actor) ? [WITHDRAW] : [])],
});

/** For the requester, while others decide. */
export const withOthers = ({ kind }: InputRequest): Body => ({
  actions: kind === "review" ? [WITHDRAW] : [],
});
