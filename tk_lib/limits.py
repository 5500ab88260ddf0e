"""What the readers refuse. Each limit is far above real use; assign to it here to change it."""

MAX_BYTES = 256 * 2**20  # of one file, once decompressed
MAX_NODES = 1_000_000  # of one tree
MAX_DEPTH = 50_000


def check_tree(nodes: int = 0, depth: int = 0) -> None:
    if nodes > MAX_NODES:
        raise ValueError(f"the tree has more than {MAX_NODES:,} nodes (tk_lib.limits.MAX_NODES)")
    if depth > MAX_DEPTH:
        raise ValueError(f"the tree is more than {MAX_DEPTH:,} levels deep (tk_lib.limits.MAX_DEPTH)")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the input is larger than {MAX_BYTES:,} bytes (tk_lib.limits.MAX_BYTES)")
