from strooplab.stimuli.tasks import Panel, Sprite, Task, Trial


class Cueing(Task):
    title = "Spatial cueing"
    method = (
        "One of two boxes lit up, and a dot then appeared in that box (valid, 75% of trials) or "
        "in the other (invalid). Participants pressed the key on the dot's side."
    )
    responses = {"left": "f", "right": "j"}  # each with its default key
    rotates_keys = False  # left stays on the left for everyone
    # A block crosses the factors. A level named three times comes three times as often.
    factors = {"cue": ["valid", "valid", "valid", "invalid"], "side": ["left", "right"]}
    columns = {"cue": "Whether the dot came in the lit box.", "lead_ms": "From cue to dot."}
    simulated = {"cueing": (35, 10)}  # mean and SD in ms, for `strooplab simulate`

    distance: float = 0.3  # An annotated name is a setting, which a protocol can change.

    def trial(self, condition, rng):
        x = self.distance if condition["side"] == "right" else -self.distance
        cued = x if condition["cue"] == "valid" else -x
        boxes = [Sprite(Panel(0.16, 0.16, None, outline="grey"), at) for at in (x, -x)]
        light = Sprite(Panel(0.16, 0.16, None, outline="white", line=0.012), cued)
        dot = Sprite(Panel(0.05, 0.05, "white", radius=0.025), x)
        lead_ms = rng.choice([150, 250])
        return Trial(
            shows=[*boxes, dot],
            answer=condition["side"],
            factors={"lead_ms": lead_ms},
            frames={-lead_ms: [*boxes, light], -lead_ms + 100: boxes},
            marker=111 if condition["cue"] == "valid" else 112,
        )
