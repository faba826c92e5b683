"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_assume(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        type=formula,
        metavar="TEXT",
        help="an assumption, in LaTeX and words, such as 'A symmetric'; may be repeated",
    )


def add_numbers(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        dest="settings",
        metavar="KEY=VALUE",
        help="change a number in the cross-checks and figures; may be repeated",
    )
    parser.add_argument(
        "--seed", type=_seed, default=0, metavar="N", help="seed for random data (default: 0)"
    )


def formula(text: str) -> str:
    """The argument as UTF-8, also where the locale has left its bytes undecoded."""
    return text.encode(errors="surrogateescape").decode(errors="replace").strip()


def _setting(text: str) -> tuple[str, str]:
    key, _, value = formula(text).partition("=")
    if not (key and value):
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE, such as alpha=0.5")
    return key.strip(), value.strip()


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)
