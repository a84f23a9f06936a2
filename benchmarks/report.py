"""Prints a measurement next to its target."""


def report_metric(
    label: str, measured: float, unit: str, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    target_text = ""
    if at_least is not None:
        target_text = f"target ≥ {at_least:<6g} {'met' if measured >= at_least else 'MISSED'}"
    if at_most is not None:
        target_text = f"target ≤ {at_most:<6g} {'met' if measured <= at_most else 'MISSED'}"
    decimal_places = 0 if measured >= 100 or isinstance(measured, int) else 1 if measured >= 10 else 2
    print(f"{label:<48} {measured:>8,.{decimal_places}f} {unit:<10} {target_text}".rstrip(), flush=True)
