"""A protocol's screens as pictures, and a page that lists them."""

from html import escape
from itertools import groupby
from pathlib import Path

from ...experiment.design.protocol import Protocol
from ...experiment.simulation.tour import Shot, tour
from ...stimuli.errors import StrooplabError
from ...stimuli.scene import Scene, Text

SIZE = (1280, 720)
_MARK = '<meta name="generator" content="strooplab protocol preview">'
_STYLE = """
body { font: 1rem/1.4 system-ui, sans-serif; max-width: 90rem; margin: 1rem auto; padding: 0 1rem }
div { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)) }
figure { margin: 0 } img { width: 100%; height: auto; border-radius: 4px } h3 { margin-bottom: .4rem }
"""  # noqa: E501


def preview_protocol(protocol: Protocol, out: Path) -> tuple[Path, int]:
    """Write the pictures and their page, over an earlier preview. Return it, and their number."""
    page = out / "index.html"
    is_ours = page.is_file() and _MARK.encode() in page.read_bytes()
    if out.exists() and not is_ours and (not out.is_dir() or any(out.iterdir())):
        raise StrooplabError(f"{out}: holds something else. Choose a new folder with --out.")
    arms = {arm: tour(protocol, arm) for arm in protocol.arms or [""]}
    scenes = dict.fromkeys(shot.scene for shots in arms.values() for shot in shots)
    files = {scene: f"screen-{number:03}.png" for number, scene in enumerate(scenes, 1)}
    out.mkdir(parents=True, exist_ok=True)
    page.write_text(_page(protocol.name, arms, files), encoding="utf-8")
    for stale in out.glob("screen-[0-9][0-9][0-9].png"):
        stale.unlink()
    for scene, name in files.items():
        scene.render(SIZE).save(out / name, compress_level=1)
    return page, len(files)


def _page(name: str, arms: dict[str, list[Shot]], files: dict[Scene, str]) -> str:
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8">{_MARK}',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Screens of {escape(name)}</title><style>{_STYLE}</style>",
        f"<h1>Screens of {escape(name)}</h1>",
        "<p>Each kind of screen where a simulated participant first met it. They fail the first "
        "practice on purpose. Other participants may have other keys, trials and orders.</p>",
    ]
    for arm, shots in arms.items():
        parts += [f"<h2>Arm: {escape(arm)}</h2>"] * bool(arm)
        for step, own in groupby(shots, lambda shot: shot.step):
            figures = "\n".join(_figure(shot, files[shot.scene]) for shot in own)
            parts.append(f"<h3>{escape(step)}</h3><div>{figures}</div>")
    return "\n".join(parts) + "\n</html>\n"


def words_on(scene: Scene) -> str:
    return " ".join(s.art.text for s in scene.sprites if isinstance(s.art, Text)).strip()


def _figure(shot: Shot, file: str) -> str:
    return (
        f'<figure><a href="{file}"><img src="{file}" width="{SIZE[0]}" height="{SIZE[1]}" '
        f'alt="{escape(words_on(shot.scene) or shot.caption)}"></a>'
        f"<figcaption>{escape(shot.caption)}</figcaption></figure>"
    )
