"""Geometric compositions for posters: SVG shapes on a 100 × 100 square.

The classes a, b and c are a palette's three inks and g is its ground (static/css/poster.css).
"""

from collections.abc import Callable, Iterator
from random import Random

Shapes = Iterator[str]


def _disc(ink: str, x: float, y: float, radius: float) -> str:
    return f'<circle class="{ink}" cx="{x:g}" cy="{y:g}" r="{radius:g}"/>'


def _path(ink: str, outline: str) -> str:
    return f'<path class="{ink}" d="{outline}z"/>'


def _box(ink: str, x: float, y: float, width: float, height: float) -> str:
    return _path(ink, f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}")


def sunset(dice: Random) -> Shapes:
    x, radius = dice.randint(40, 60), dice.randint(28, 35)
    yield _disc("a", x, 50, radius)
    yield _box("b", 0, 60, 100, 40)
    for step in range(5):
        half = radius - step * 6
        yield _box("a", x - half + dice.randint(-3, 3), 63 + step * 7, half * 2, 3.4 - step * 0.5)


def rings(dice: Random) -> Shapes:
    x, y = dice.choice([(50, 52), (64, 48), (36, 48)])
    across, down = dice.choice([(0, 6), (4, 4), (-4, 4), (0, 0), (6, 0)])
    for step, ink in enumerate("cbagb"):
        yield _disc(ink, x + across * step, y + down * step, 42 - step * 8.5)


def tiles(dice: Random) -> Shapes:
    corners = [(0, 0, 1, 1), (28, 0, -1, 1), (0, 28, 1, -1), (28, 28, -1, -1)]
    for cell in range(9):
        left, top, ink = 8 + cell % 3 * 28, 10 + cell // 3 * 28, "abc"[(cell + cell // 3) % 3]
        x, y, across, down = dice.choice(corners)
        arc = f"a28 28 0 0 {int(across == down)} {-28 * across} {28 * down}"
        quarter = _path(ink, f"M{left + x} {top + y}h{28 * across}{arc}")
        yield quarter if dice.random() < 0.8 else _disc(ink, left + 14, top + 14, 14)


def peaks(dice: Random) -> Shapes:
    yield _disc("a", dice.randint(60, 76), dice.randint(24, 30), dice.randint(11, 16))
    for ink, x, y in (("c", 30, 28), ("b", 74, 50), ("g", 20, 72)):
        yield _path(ink, f"M{x + dice.randint(-8, 8)} {y + dice.randint(-5, 5)}l84 90h-168")


def doorway(dice: Random) -> Shapes:
    lean = dice.choice([-4, 0, 4])
    for step, ink in enumerate("cbag"):
        radius = 42 - step * 10
        left = 50 - radius + lean * step
        yield _path(ink, f"M{left} 100V{52 + step * 4}a{radius} {radius} 0 0 1 {radius * 2} 0V100")
    yield _disc("a", 50 + lean * 3, 70, 4)


def spotlight(dice: Random) -> Shapes:
    x = dice.randint(18, 50)
    for ink, left, right in (("c", -34, 134), ("b", 8, 96), ("a", 36, 68)):
        yield _path(ink, f"M{x} 14L{left} 100H{right}")
    yield _disc("a", x, 14, 5)


def skyline(dice: Random) -> Shapes:
    yield _disc("a", dice.randint(32, 68), 40, dice.randint(22, 29))
    for ink, width, low, high in (("c", 12.5, 36, 66), ("b", 10, 62, 86)):
        roofs = "".join(f"V{dice.randint(low, high)}h{width}" for _ in range(int(100 / width)))
        yield _path(ink, f"M0 100{roofs}V100")


def waves(dice: Random) -> Shapes:
    yield _disc("a", dice.randint(24, 76), 28, dice.randint(11, 16))
    length, swell = dice.choice([(25, 9), (40, 14), (64, 20)])
    for step, ink in enumerate("cbag"):
        crest = f"q{length / 2:g} {-swell} {length} 0" + f"t{length} 0" * (100 // length + 1)
        yield _path(ink, f"M{-dice.randint(0, length)} {48 + step * 14}{crest}V120H-70")


def moons(dice: Random) -> Shapes:
    full = dice.randrange(9)
    for cell in range(9):
        x, y = 21 + cell % 3 * 29, 23 + cell // 3 * 29
        yield _disc("a" if cell == full else "c", x, y, 12.5)
        if cell != full:
            bulge = f"a{abs(cell - 4) * 2.4:g} 12.5 0 0 {int(cell > 4)} 0-25"
            yield _path("b", f"M{x} {y - 12.5}a12.5 12.5 0 0 1 0 25{bulge}")


def stairs(dice: Random) -> Shapes:
    steps = dice.randint(5, 8)
    rise = round(84 / steps, 1)
    yield _disc("a", 28, 28, dice.randint(12, 17))
    for ink, left in (("c", 8), ("b", 8 + rise * 2)):
        yield _path(ink, f"M{left:g} 100" + f"v{-rise}h{rise}" * steps + "H130V100")


def eye(dice: Random) -> Shapes:
    x = dice.randint(42, 58)
    yield _path("c", "M-8 52Q50-26 108 52Q50 130-8 52")
    yield _path("a", "M8 52Q50 4 92 52Q50 100 8 52")
    yield _disc("b", x, 52, 20)
    yield _disc("g", x, 52, dice.randint(8, 12))
    yield _disc("a", x + 7, 45, 3.5)


def curtain(dice: Random) -> Shapes:
    for bar in range(7):
        x, drop = 8 + bar * 12.4, dice.randint(26, 74)
        yield _path("bc"[bar % 2], f"M{x:g} 0v{drop}a4.8 4.8 0 0 0 9.6 0V0")
        yield _disc("a", x + 4.8, drop + 13, 4.8)


def eclipse(dice: Random) -> Shapes:
    for _ in range(14):
        yield _disc("a", dice.randint(5, 95), dice.randint(5, 95), dice.choice([0.4, 0.6, 0.9]))
    shift = dice.randint(6, 12)
    yield _disc("c", 50, 52, 39)
    yield _disc("b", 50, 52, 33)
    yield _disc("a", 50, 52, 27)
    yield _disc("g", 50 + shift, 52 - shift / 2, 25)


def road(dice: Random) -> Shapes:
    x = dice.randint(34, 66)
    yield _disc("a", x, 46, dice.randint(20, 30))
    yield _box("c", 0, 52, 100, 48)
    yield _path("b", f"M{x} 52L104 100H-4")
    yield _path("g", f"M{x} 52L56 100H44")


COMPOSITIONS: tuple[Callable[[Random], Shapes], ...] = (
    *(sunset, rings, tiles, peaks, doorway, spotlight, skyline),
    *(waves, moons, stairs, eye, curtain, eclipse, road),
)
