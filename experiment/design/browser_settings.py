"""What a study asks of a participant's device when it runs in a browser."""

import re

from pydantic import field_validator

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
    return_url: str = setting(
        "",
        "Address after finishing",
        "Such as Prolific's completion link. {id} stands for the participant's id.",
    )
    declined_url: str = setting("", "Address after declining", "For those who do not consent.")

    @field_validator("return_url", "declined_url")
    @classmethod
    def _web_address(cls, address: str) -> str:
        if address and not re.fullmatch(r"(?i)https?://[^\s/]+\S*", address):
            raise ValueError("must be a whole web address, with https:// and without spaces")
        if other := re.search(r"\{(?!id\})[^}]*\}*", address):
            raise ValueError(
                f"{other[0]} cannot be filled in. Write {{id}} for the participant's id"
            )
        return address
