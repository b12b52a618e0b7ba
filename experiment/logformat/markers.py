"""The event markers that every session shares. A trial's own comes from its task."""

from enum import IntEnum


class Marker(IntEnum):
    CORRECT = 1
    ERROR = 2
    TIMEOUT = 3
    BOARD_PLAN = 31
    BOARD_CONTROL = 32
    BOARD_PLAY = 33
    BOARD_MEMORY = 34
    CARD_CHOSEN = 41
    LEGAL_MOVE = 42
    ILLEGAL_MOVE = 43
    CARD_PUT_BACK = 44
    GAVE_UP = 45
    PAUSE = 90
    CONTINUE = 91
    SCANNER = 99
    START = 100
    END = 101
