/** Narrows a value that cannot be null or undefined at this point, and throws if it is. */
export function requireValue<Value>(value: Value): NonNullable<Value> {
  if (value == null) throw new TypeError(`Expected a value, but got ${value}.`);
  return value;
}
