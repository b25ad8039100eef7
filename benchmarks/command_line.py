"""`evenhand audit` on a small file, against a Python that only imports the libraries that it cannot do without."""

import subprocess
import sys
from functools import partial

from benchmarks.measuring import medians, ratio, report
from tests.support.examples import EXAMPLES

AUDIT = ["-m", "evenhand", "audit", EXAMPLES / "berkeley.csv", "--spec", EXAMPLES / "berkeley.yaml"]
IMPORTS = ["-c", "import numpy, pyarrow, pydantic, scipy.special, typer, rich"]


def main() -> bool:
    runs = (partial(subprocess.check_output, [sys.executable, *arguments]) for arguments in (AUDIT, IMPORTS))
    return report([ratio("`evenhand audit` on a small file, over the imports alone", *medians(*runs), at_most=1.6)])
