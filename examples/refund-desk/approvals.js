// All of the desk's approval logic.
import { tool } from "askance";
import { z } from "zod";

const HOUR = 3_600_000;

export function approvals(shop) {
  const refund = tool({
    name: "refund",
    description: "Refund an order in full.",
    input: z.object({ order: z.string(), amount: z.number() }),
    requiresReview: ({ order, amount }) =>
      amount > 100 && {
        approvers: { roles: ["lead"] },
        quorum: amount > 1000 ? 2 : 1,
        message: `Refund ${amount} EUR for order ${order}?`,
        details: { item: shop.order(order).item },
        reminders: [
          { afterMs: 4 * HOUR },
          { afterMs: 24 * HOUR, approvers: { roles: ["finance"] } },
        ],
      },
    idempotent: true,
    execute: ({ order }, { idempotencyKey }) => shop.refund(order, idempotencyKey),
  });

  // Runs before anyone is asked, and again before paying: an order can change during the wait.
  function policy({ args, owner }) {
    const order = shop.order(args.order);
    if (order?.customer !== owner) return { deny: `You have no order ${args.order}.` };
    if (order.status !== "paid") return { deny: `Order ${order.id} has been ${order.status}.` };
    if (order.total !== args.amount) return { deny: `Order ${order.id} cost ${order.total} EUR.` };
  }

  return { name: "refunds", tools: [refund], policy };
}
