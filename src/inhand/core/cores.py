"""How much of the machine this process may use."""

_allotted = 0


def allot_cores(count: int) -> None:
    """For a worker that shares its machine with others. Call it before anything is loaded."""
    global _allotted
    _allotted = count


def allotted_cores() -> int:
    """0 means all, as it does to FFmpeg and OpenVINO."""
    return _allotted
