"""Time `check` on a generated chapter, and on a book ten times as long.

    python benchmarks/long_document.py [--pages 40]

A page has 300 words, 3 displays and 12 inline formulas. No two pages have the same formulas.
"""

import argparse
import tempfile
import time
from pathlib import Path

from symreg.documents import check

PROSE = "The reader may wish to compare this with the plot, which shows the same trend. " * 8
PAGE = r"""
\section{Fit number @}
Let $X$ be an $n \times d$ matrix, $y \in \mathbb{R}^n$ and $\lambda > 0$. PROSE
The cost of the weights $w \in \mathbb{R}^d$ is
\begin{align}
J(w) &= \|Xw - y\|^2 + @ \lambda \|w\|^2 \\
     &= w^T X^T X w - 2 y^T X w + y^T y + @ \lambda w^T w .
\end{align}
Its gradient is $\nabla_w J(w) = 2 X^T (Xw - y) + 2 \cdot @ \lambda w$. Setting it to zero gives
\[ \hat{w} = (X^T X + @ \lambda I)^{-1} X^T y . \]
PROSE With a step size $\eta$ we repeat $w \leftarrow w - \eta \nabla_w J(w)$ until $t = @$.
The class probability $p(y \mid x)$ uses $s(z) = 1 / (1 + e^{-@ z})$, and
\[ p(y \mid x) \approx s(w^T x) . \]
"""


def seconds_for(pages: range, folder: Path) -> float:
    path = folder / "notes.tex"
    page = PAGE.replace("PROSE", PROSE)
    path.write_text("".join(page.replace("@", str(number)) for number in pages), encoding="utf-8")
    start = time.process_time()
    report = check(path)
    seconds = time.process_time() - start
    print(f"{len(pages)} pages: {seconds:.1f} s; {report.summary}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=40)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as scratch:
        chapter = seconds_for(range(2, 2 + pages), Path(scratch))
        book = seconds_for(range(2 + pages, 2 + 11 * pages), Path(scratch))
    print(f"ten times the text takes {book / chapter:.1f} times as long")


if __name__ == "__main__":
    main()
