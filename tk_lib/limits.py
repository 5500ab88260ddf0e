"""What the readers refuse. Each limit is far above real use; assign to it here to change it."""

MAX_BYTES = 256 * 2**20  # of one file, once decompressed
MAX_NODES = 1_000_000  # of one tree
MAX_DEPTH = 50_000


def check_tree(nodes: int = 0, depth: int = 0) -> None:
    """Raise a `ValueError` if a tree is too large or too deep.

    Parameters
    ----------
    nodes, depth : int, default 0
        The number of its nodes, and of its levels below the root.

    Examples
    --------
    >>> check_tree(depth=60_000)
    Traceback (most recent call last):
    ValueError: the tree is more than 50,000 levels deep (tk_lib.limits.MAX_DEPTH)
    """
    if nodes > MAX_NODES:
        raise ValueError(f"the tree has more than {MAX_NODES:,} nodes (tk_lib.limits.MAX_NODES)")
    if depth > MAX_DEPTH:
        raise ValueError(f"the tree is more than {MAX_DEPTH:,} levels deep (tk_lib.limits.MAX_DEPTH)")


def check_size(size: int) -> None:
    """Raise a `ValueError` if an input is too large.

    Parameters
    ----------
    size : int
        Its length in bytes, once decompressed.

    Examples
    --------
    >>> check_size(2**30)
    Traceback (most recent call last):
    ValueError: the input is larger than 268,435,456 bytes (tk_lib.limits.MAX_BYTES)
    """
    if size > MAX_BYTES:
        raise ValueError(f"the input is larger than {MAX_BYTES:,} bytes (tk_lib.limits.MAX_BYTES)")
