"""Running gnuplot, and what all figures share."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

# Okabe and Ito's colours, which colour-blind readers tell apart; shapes do the same in greyscale.
COLOURS = ("#0072B2", "#009E73", "#D55E00", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
HOLLOW_POINTS = (6, 4, 8, 12, 10, 14)
PNG_DOTS_PER_INCH = 150


class GnuplotError(RuntimeError):
    pass


def quote(text: str) -> str:
    """In single quotes gnuplot runs no backticks and expands no macros or escapes."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return "'" + printable.replace("'", "'.\"'\".'") + "'"


def style(series: int, hollow: bool) -> str:
    point = HOLLOW_POINTS[series % len(HOLLOW_POINTS)] + (0 if hollow else 1)
    return f"pt {point} ps size lw 1.2 lc rgb '{COLOURS[series % len(COLOURS)]}'"


def render(folder: Path, name: str, inches: tuple[float, float], body: Iterable[str]) -> list[Path]:
    """Write NAME.gp, and run it to make NAME.pdf and NAME.png."""
    width, height = inches
    scale = PNG_DOTS_PER_INCH / 96
    pixels = f"{width * PNG_DOTS_PER_INCH:.0f},{height * PNG_DOTS_PER_INCH:.0f}"
    lines = [
        f"# In this folder: gnuplot {name}.gp for the PDF, gnuplot -e png=1 {name}.gp for the PNG.",
        "set encoding utf8",
        "if (exists('png')) {",
        f"    set terminal pngcairo noenhanced size {pixels} font 'sans,9' "
        f"fontscale {scale:.3f} linewidth {scale:.3f}",
        f"    set output '{name}.png'; size = {1.05 * scale:.2f}",
        "} else {",
        f"    set terminal pdfcairo noenhanced size {width:.2f}in,{height:.2f}in font 'sans,9' "
        "fontscale 0.75",
        f"    set output '{name}.pdf'; size = 0.75",
        "}",
        *body,
    ]
    (folder / f"{name}.gp").write_text("\n".join(lines) + "\n", encoding="utf-8")
    try:
        runs = [
            subprocess.Popen(
                ["gnuplot", "--default-settings", *options, f"{name}.gp"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            for options in ([], ["-e", "png=1"])
        ]
    except FileNotFoundError:
        raise GnuplotError(f"install gnuplot, then run {name}.gp in {folder}") from None
    messages = [run.communicate()[1] for run in runs]
    if any(run.returncode for run in runs):
        raise GnuplotError(
            f"gnuplot failed on {folder / name}.gp: {max(messages, key=len).strip()}"
        )
    return [folder / f"{name}.{kind}" for kind in ("pdf", "png")]
