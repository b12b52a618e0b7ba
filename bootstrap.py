"""Set strooplab up in ./.venv, then use it.

    python bootstrap.py demo           try the Stroop task
    python bootstrap.py app            open the app, to design, run and analyse a study
    python bootstrap.py test           run the tests; further arguments go to pytest
    python bootstrap.py test --quick   leave out the slow ones

This needs only the standard library, and starts under Pythons too old for strooplab itself.
"""

from __future__ import annotations

import contextlib
import ctypes.util
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
STAMP = VENV / "strooplab-installed"
ICON_OFFERED = VENV / "strooplab-icon-offered"
# Under 3.12, PsychoPy needs a package that has no wheel for Windows.
VERSIONS = ["3.11"] if os.name == "nt" else ["3.11", "3.12"]
# Left to itself, an installer takes the newest release even where it must compile that, as with
# OpenCV on an older Mac. These have no wheel, and are pure Python.
FROM_SOURCE = ["esprima", "strooplab"]
WHEELS_ONLY = ["--only-binary=:all:", *(f"--no-binary={name}" for name in FROM_SOURCE)]
# PowerShell refuses to run activate's own script, unless its policy is changed.
ACTIVATE = r"cmd /k .venv\Scripts\activate.bat" if os.name == "nt" else "source .venv/bin/activate"

# What must be found, and the Debian package that has it.
LIBRARIES = {
    "GL": "libgl1",
    "GLU": "libglu1-mesa",
    "fontconfig": "libfontconfig1",
    "jack": "libjack-jackd2-0",
    "asound": "libasound2",
}
VIRTUAL_SCREEN = {"Xvfb": "xvfb", "xauth": "xauth"}
TEST_PROGRAMS = {
    "chromium": "chromium",
    "faketime": "faketime",
    "firefox-esr": "firefox-esr",
    "git": "git",
    "ip": "iproute2",
    "npx": "npm",
    "pdftoppm": "poppler-utils",
    "xdotool": "xdotool",
}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def works(*command: str | Path) -> bool:
    try:
        return subprocess.call([str(word) for word in command], cwd=ROOT) == 0
    except OSError:
        return False


def output(*command: str | Path) -> str:
    """What the command prints, or nothing if it fails."""
    try:
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    except OSError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""


def program(name: str, venv: Path = VENV) -> Path:
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def version_of(python: str | Path) -> str:
    return output(python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])")


def find_python() -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in VERSIONS:
        candidates = [
            sys.executable,
            shutil.which(f"python{version}"),
            output("py", f"-{version}", "-c", "import sys; print(sys.executable)"),
            *map(str, sorted(pyenv.glob(f"versions/{version}*/bin/python"), reverse=True)),
            output("uv", "python", "find", "--system", "--no-project", version),
        ]
        for candidate in candidates:
            if candidate and version_of(candidate) == version:
                return candidate
    return None


def missing_packages(testing: bool) -> tuple[list[str], list[str]]:
    """The system packages that the window lacks, and those that only the tests lack."""
    if sys.platform != "linux":
        return [], []
    needed = [package for name, package in LIBRARIES.items() if not ctypes.util.find_library(name)]
    if testing or not os.environ.get("DISPLAY"):
        needed += [package for name, package in VIRTUAL_SCREEN.items() if not shutil.which(name)]
    if not testing:
        return needed, []
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"])
    extra = [
        package for name, package in TEST_PROGRAMS.items() if not shutil.which(name, path=path)
    ]
    extra += [] if ctypes.util.find_library("fribidi") else ["libfribidi0"]
    extra += [] if any(Path("/usr/share/fonts").rglob("NotoSansCJK*")) else ["fonts-noto-cjk"]
    return needed, extra


def install_packages(packages: list[str]) -> bool:
    """Install with apt. Anyone but root is asked first."""
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"Install your system's equivalents of these Debian packages: {names}")
        return False
    apt = [
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
        "-o",
        "DPkg::Lock::Timeout=120",
    ]
    if output("id", "-u") != "0":
        say(
            f"Some system packages are missing. This installs them:\n  sudo apt-get install {names}"
        )
        if not sys.stdin.isatty() or input("Run it now? [y/N] ").strip().lower() not in (
            "y",
            "yes",
        ):
            return False
        apt.insert(0, "sudo")
    say(f"Installing {names} ...")
    works(*apt, "update")
    # Newer releases renamed some libraries.
    renamed = [f"{p}t64" if output("apt-cache", "show", f"{p}t64") else p for p in packages]
    return works(*apt, "install", "-y", "--no-install-recommends", *renamed)


def prepare_system(testing: bool) -> None:
    needed, extra = missing_packages(testing)
    if not (needed or extra) or install_packages(needed + extra):
        return
    if not testing:
        sys.exit(f"The window cannot open without {' '.join(needed)}. Then run this again.")
    say("Going on without them: the tests that need them are skipped.")


def create_venv(python: str, folder: Path) -> bool:
    if not output(python, "-c", "import ensurepip; print('yes')") and sys.platform == "linux":
        install_packages([f"python{version_of(python)}-venv"])
    return works(python, "-m", "venv", "--clear", folder)


def create_venv_with_download() -> bool:
    """With no suitable Python here, uv can fetch one."""
    say(f"PsychoPy needs Python {VERSIONS[0]}, which is not here. Fetching it with uv ...")
    with tempfile.TemporaryDirectory() as scratch:
        helper = program("python", Path(scratch))
        return (
            create_venv(sys.executable, Path(scratch))
            and works(helper, "-m", "pip", "install", "-q", "--disable-pip-version-check", "uv")
            and works(helper, "-m", "uv", "venv", "--clear", "--python", VERSIONS[0], VENV)
        )


def prepare_venv(testing: bool) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("setup.cfg", "pyproject.toml"))
    wanted = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    python = program("python")
    with contextlib.suppress(OSError):
        if python.exists() and STAMP.read_text() in (f"{wanted} dev", None if testing else wanted):
            return
    if version_of(python) not in VERSIONS:
        if VENV.is_dir() and any(VENV.iterdir()) and not (VENV / "pyvenv.cfg").exists():
            sys.exit(f"{VENV} is in the way, and is not a Python environment. Move it elsewhere.")
        found = find_python()
        if not (create_venv(found, VENV) if found else create_venv_with_download()):
            sys.exit(f"Install Python {VERSIONS[0]} from python.org, then run this again.")
    say("Installing strooplab and PsychoPy into .venv. This takes a few minutes, once ...")
    if not output(python, "-m", "pip", "--version"):
        output(python, "-m", "ensurepip")
    pip = [str(python), "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary"]
    project = ["-e", ".[dev]" if testing else "."]
    # uv is several times faster. pip knows more about a network's proxies and mirrors.
    fast = [str(python), "-m", "uv", "pip", "install", "-q", "--compile-bytecode"]
    fast += ["--python", str(python), *WHEELS_ONLY]
    if not ((works(*pip, "-q", "uv") and works(*fast, *project)) or works(*pip, *project)):
        sys.exit("The install failed; the reason is above. Check the network, then run this again.")
    STAMP.write_text(f"{wanted} dev" if testing else wanted)


def offer_icon() -> None:
    """Ask once, and only someone who can answer."""
    if ICON_OFFERED.exists() or not sys.stdin.isatty():
        return
    if input("Put a strooplab icon on the desktop? [Y/n] ").strip().lower() in ("", "y", "yes"):
        works(program("python"), "-m", "strooplab.cli", "app", "--icon")
    ICON_OFFERED.touch()


def main(arguments: list[str]) -> int:
    if arguments[:1] not in (["app"], ["demo"], ["test"]):
        say(__doc__ or "")
        return 0 if arguments[:1] in (["-h"], ["--help"]) else 2
    testing = arguments[0] == "test"
    prepare_system(testing)
    prepare_venv(testing)
    if arguments[0] == "app":
        offer_icon()
    module = ["pytest", "-n", "auto"] if testing else ["strooplab.cli", arguments[0]]
    status = subprocess.call([str(program("python")), "-m", *module, *arguments[1:]], cwd=ROOT)
    if not testing:
        say(f"\nFor the other commands, run `{ACTIVATE}` and then `strooplab --help`.")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (KeyboardInterrupt, EOFError):
        sys.exit("Stopped. Run the same command to go on.")
