"""Numbers as the editor prints them. They are Decimals, since a kernel value can be past float64."""

from decimal import Context, Decimal


def from_log(logarithm: float) -> Decimal:
    return Decimal(logarithm).exp()


def short(number: Decimal | float, digits: int = 4) -> str:
    """`17`, `0.4213`, `12,345` or `3.1e+359`."""
    # Rounding twice keeps noise in the last bits from tipping a value such as 0.15625.
    settled = Context(prec=11).create_decimal(number)
    rounded = settled.normalize(Context(prec=digits))
    if digits <= rounded.adjusted() < 9:
        return f"{settled:,.0f}"
    return f"{rounded:f}" if -5 < rounded.adjusted() < digits else f"{rounded:e}"
