// Stands in for a shop and its payment service.

const ORDERS = [
  ["1041", "Desk lamp", 45],
  ["1042", "Office chair", 320],
  ["1043", "Monitor", 580],
  ["1044", "Standing desk", 1450],
];

export function openShop(db) {
  db.exec(`CREATE TABLE IF NOT EXISTS orders (
    id TEXT PRIMARY KEY, item TEXT, total INTEGER, customer TEXT, status TEXT, refund_key TEXT)`);
  const insert = db.prepare(
    "INSERT OR IGNORE INTO orders VALUES (?, ?, ?, 'customer', 'paid', '')",
  );
  for (const order of ORDERS) insert.run(...order);

  const order = (id) => db.prepare("SELECT * FROM orders WHERE id = ?").get(id);
  const close = (id, status, key) =>
    db
      .prepare("UPDATE orders SET status = ?, refund_key = ? WHERE id = ? AND status = 'paid'")
      .run(status, key, id);

  return {
    order,
    orders: () => db.prepare("SELECT id, item, total, status FROM orders ORDER BY id").all(),
    dispute: (id) => void close(id, "disputed", ""),
    reset: () => db.exec("UPDATE orders SET status = 'paid', refund_key = ''"),

    /** With the same key again, it pays nothing more and gives the same reply. */
    refund(id, key) {
      close(id, "refunded", key);
      const { refund_key, status, total } = order(id);
      if (refund_key !== key) throw new Error(`Order ${id} has been ${status}.`);
      return `I have refunded ${total} EUR for order ${id}.`;
    },
  };
}
