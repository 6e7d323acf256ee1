"""How a benchmark prints a figure: the median of its rounds, their quartiles, and a verdict."""

import statistics


def quartiles(values):
    if len(values) == 1:
        return [values[0]] * 3
    return statistics.quantiles(values, method="inclusive")


def verdict(values, at_most, at_least):
    """A target that lies between the quartiles is a tie."""
    low, _, high = quartiles(values)
    if at_most is not None:
        return "met" if high <= at_most else "tie" if low <= at_most else "MISSED"
    return "met" if low >= at_least else "tie" if high >= at_least else "MISSED"


def print_row(what, values, unit="x", at_most=None, at_least=None, digits=2):
    """`values` has one figure for each round. With no target the row only informs."""
    low, median, high = (f"{value:.{digits}f}" for value in quartiles(values))
    row = f"  {what:<58} {median:>7} {unit:<5} "
    row += f"{f'({low} to {high})' if len(values) > 1 else '':<20}"
    if at_most is not None or at_least is not None:
        target = f"at least {at_least}" if at_most is None else f"at most {at_most}"
        row += f" {target}: {verdict(values, at_most, at_least)}"
    print(row.rstrip(), flush=True)


def ratios(subject, peer):
    """Divides round by round, so that what slowed both in one round cancels."""
    return [ours / theirs for ours, theirs in zip(subject, peer, strict=True)]
