import type { InputRequest } from "../types/request.js";

/** Whether a pending request is the approvers'. To its run's owner, such a one has no schema. */
export const isForApprovers = ({ approvers, schema }: InputRequest): boolean =>
  approvers !== undefined || schema === undefined;
