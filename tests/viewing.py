"""Running `engrain view`, and names that would break out of a page if they could."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

HOSTILE = "</script><img src=x onerror=\"alert(1)\"> 'a' `b` ${c} ../d | [e](f) <!--\nnext"
ODD_FILE = "<!--<script></script><img src=x onerror='alert(1)'> \"a\" `b` ..\n#c&d=e.kt"
ODD_SYMBOL = "</script><img src=x> \"a\" 'b' ../c"
HOSTILE_FILES = {
    ODD_FILE: f"fun `{ODD_SYMBOL}`() {{ helper() }}\nfun helper() {{}} // </script><img src=x>\n",
    "caller.kt": f"fun caller() {{ `{ODD_SYMBOL}`() }}\n",
}


@contextmanager
def viewer(root, home, *arguments, **environment):
    """Its address. It must end cleanly on Ctrl-C."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "engrain", "view", "--root", root, *arguments],
        env={
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "ENGRAIN_EMBEDDER": "none",
            "OPENBLAS_NUM_THREADS": "1",
            **environment,
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        yield process.stdout.readline().strip()
        process.send_signal(signal.SIGINT)
        output, remarks = process.communicate(timeout=60)
        assert (process.returncode, output, "Traceback" in remarks) == (0, "", False), remarks
    finally:
        process.kill()
        process.wait()
