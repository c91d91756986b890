"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[str, int, int], None]
"""Called with the step's name, the units done and the units in all."""


def silent(step: str, done: int, total: int) -> None:
    """Report nothing."""


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar per step on standard error; when that is no terminal, one line per step."""
    from rich import console, progress

    output = console.Console(stderr=True, markup=False, highlight=False)
    steps: dict[str, progress.TaskID] = {}
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=output, disable=not output.is_terminal) as bars:

        def report(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(step)
                if not output.is_terminal:
                    output.print(f"{step}...")
            bars.update(steps[step], completed=done, total=total)

        yield report
