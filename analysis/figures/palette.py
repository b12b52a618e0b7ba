"""The report's colours. They stay apart under colour blindness (after Okabe and Ito)."""

INK = "#1f2733"
GREY = "#7b8494"
FAINT = "#e3e6eb"
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
PURPLE = "#7a4fa3"

CONDITIONS = {"congruent": BLUE, "neutral": GREY, "incongruent": ORANGE}
