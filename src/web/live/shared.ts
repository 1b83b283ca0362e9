import { useLayoutEffect, useState } from "preact/hooks";

/** A value that any code may set, and that renders the components which use it. */
export function shared<Value>(initial: Value): [use: () => Value, set: (value: Value) => void] {
  let current = initial;
  const listeners = new Set<() => void>();
  function use(): Value {
    const [, render] = useState({});
    useLayoutEffect(() => {
      const listener = (): void => render({});
      listeners.add(listener);
      return () => void listeners.delete(listener);
    }, []);
    return current;
  }
  function set(value: Value): void {
    current = value;
    for (const listener of listeners) listener();
  }
  return [use, set];
}
