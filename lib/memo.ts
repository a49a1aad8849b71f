/** Keeps a result for as long as its argument lives. Facts and states are never changed, only replaced. */
export function memo<Argument extends object, Result>(
  compute: (argument: Argument) => Result,
): (argument: Argument) => Result {
  const results = new WeakMap<Argument, { result: Result }>();
  return (argument) => {
    const kept = results.get(argument) ?? { result: compute(argument) };
    results.set(argument, kept);
    return kept.result;
  };
}
