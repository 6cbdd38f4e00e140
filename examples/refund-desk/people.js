// The desk's people. Anyone may pick one, so this is no sign-in: a real server reads a session.

export const STAFF = [
  { actor: "lead-1", roles: ["lead"] },
  { actor: "lead-2", roles: ["lead"] },
  { actor: "finance-1", roles: ["finance"] },
];

const EVERYONE = [{ actor: "customer" }, ...STAFF];

export function authenticate(request) {
  const person = EVERYONE.find(({ actor }) => actor === request.headers.get("x-demo-user"));
  return person && { owner: person.actor, ...person };
}
