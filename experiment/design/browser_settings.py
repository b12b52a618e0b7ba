"""What a study asks of a participant's device when it runs in a browser."""

from ...stimuli.settings import Settings, setting


class BrowserSettings(Settings):
    """`[browser]`. The window ignores it."""

    keyboard: bool = setting(False, "Need a keyboard", "This keeps phones out.")
    fullscreen: bool = setting(False, "Need full screen", "The study pauses outside it.")
    height_cm: float | None = setting(
        None,
        "Size by a bank card (cm)",
        "Trials are drawn as on a screen this high. Each participant measures theirs with a card.",
        ge=5,
        le=50,
    )
