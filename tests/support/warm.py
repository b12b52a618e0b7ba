"""A Python with the large libraries loaded, which forks a process for each `strooplab` command.

Loading pandas, scipy and matplotlib takes longer than most commands do. Our own source is not
loaded in advance, so each command still imports it as it would for a user.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import sys
import threading
from importlib import import_module

from .tracing import noting_calls

LIBRARIES = """
    PIL.ImageDraw PIL.ImageFont filelock fontTools.ttLib jinja2 matplotlib.backends.backend_svg
    matplotlib.figure numpy.random openpyxl pandas psutil pyarrow.compute pyarrow.csv pydantic.main
    rich.progress scipy.special typer
"""


def serve():
    """Take one request a line, and reply with the command's exit status."""
    for name in LIBRARIES.split():
        import_module(name)
    # Otherwise each fork's collector would visit, and so copy, all that is loaded.
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            os._exit(command(**json.loads(line)))


def command(arguments, cwd, env, outputs, timeout):
    signal.alarm(timeout)
    for number, path in enumerate([os.devnull, *outputs]):
        opened = os.open(path, os.O_RDWR)
        os.dup2(opened, number)
        os.close(opened)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path[0] = cwd  # As `python -m` does.
    sys.argv[1:] = arguments
    with noting_calls():
        status = run_main()
    # This is Python's own ending, without the slow freeing of every module.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


def run_main():
    try:
        runpy.run_module("strooplab.cli", run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


if __name__ == "__main__":
    serve()
