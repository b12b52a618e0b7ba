"""`_puzzles.csv` and `_moves.csv`: one row per Skip-Bo puzzle, and one per attempted move."""

from .table import SESSION_COLUMNS, Column, Table

SPARE_MOVES = 2  # beyond the fewest, in a puzzle's budget

_POSITION = (
    "Building piles' top values (0: empty), hand, discard piles from bottom to top, and stock "
    "card. W is a wild."
)

_PUZZLE_COLUMNS = (
    *SESSION_COLUMNS,
    Column("phase", "text", "Only test puzzles are analysed.", ("practice", "test")),
    Column("step", "integer", "Number of the step, in the order this session ran them."),
    Column("puzzle_trial", "integer", "Number of the puzzle in the session, from 1."),
    Column("puzzle", "text", "Id of the puzzle in its set."),
    Column("episode", "integer", "Number of the planning episode. Empty for a puzzle on its own."),
    Column(
        "load",
        "text",
        "The participant planned the moves, had each pointed out, or memorised a solution that was "
        "shown. Empty for a puzzle on its own.",
        ("plan", "control", "memory"),
    ),
)

PUZZLES = Table(
    "puzzles",
    "One row per Skip-Bo puzzle.",
    (
        *_PUZZLE_COLUMNS,
        Column(
            "puzzle_kind",
            "text",
            "A trap defeats greedy play. Its twin is the same cards, rearranged so that greedy "
            "play succeeds. A straight run yields to greedy play. Other: it depends on the "
            "tie-break.",
            ("trap", "twin", "straight", "other"),
        ),
        Column("twin", "text", "Id of the other puzzle of a trap and twin pair."),
        Column("position", "text", f"The puzzle as first shown. {_POSITION}"),
        Column("min_moves", "integer", "Fewest moves that play the stock card, itself included."),
        Column("budget", "integer", "Legal moves allowed."),
        Column("onset_ms", "ms", "Onset of the playable board, from the start of the session."),
        Column("study_ms", "ms", "How long the board was shown before the cards of an episode."),
        Column("first_move_ms", "ms", "Time from board onset to the first attempt's first key."),
        Column("execution_ms", "ms", "Time from that key to the last attempt's second key."),
        Column("moves_made", "integer", "Legal moves made."),
        Column("illegal_attempts", "integer", "Attempts that the rules engine refused."),
        Column("cancels", "integer", "Times a chosen card was put back or changed for another."),
        Column(
            "first_wrong_move",
            "integer",
            "Number of the first legal move that was not optimal. Empty if there was none.",
        ),
        Column("solved", "boolean", "1 if the stock card was played."),
        Column("solved_in_minimum", "boolean", "1 if it was played in min_moves moves."),
        Column(
            "ended",
            "text",
            "The stock card was played; the budget was spent; no legal move was left; the "
            "participant gave up; or time ran out.",
            ("solved", "budget", "stuck", "gave_up", "timeout"),
        ),
        Column("unmapped_presses", "integer", "Other keys and clicks. Which ones is never stored."),
        Column("lost_focus", "boolean", "1 if the window lost focus."),
        Column(
            "interrupted",
            "boolean",
            "1 if a pause or a resumed session fell inside this puzzle or its episode. The "
            "analysis leaves it out.",
        ),
    ),
)

MOVES = Table(
    "moves",
    "One row per attempted move in a Skip-Bo puzzle.",
    (
        *_PUZZLE_COLUMNS,
        Column("attempt", "integer", "Number of the attempt in its puzzle, legal or not, from 1."),
        Column("position", "text", f"The table before the attempt. {_POSITION}"),
        Column("card_source", "text", "Where the card lay.", ("hand", "discard", "stock")),
        Column("slot", "integer", "Which hand card or discard pile, from the left, from 1."),
        Column("card", "integer", "The card's number. 0 is a wild."),
        Column("pile", "integer", "Building pile: 1 left, 2 up, 3 down, 4 right."),
        Column("legal", "boolean", "The rules engine's verdict."),
        Column(
            "distance_before",
            "integer",
            "Fewest moves to the goal before the attempt. Empty if it cannot be reached.",
        ),
        Column("distance_after", "integer", "The same after the attempt."),
        Column(
            "grade",
            "text",
            "One move nearer the goal; no nearer; the goal cannot be reached afterwards; refused.",
            ("optimal", "wasteful", "fatal", "illegal"),
        ),
        Column("greedy", "boolean", "1 if greedy play could have made this move."),
        Column(
            "source_key", "text", "Key that chose the card, by its US position; or mouse or touch."
        ),
        Column("pile_key", "text", "Key that chose the building pile; or mouse or touch."),
        Column(
            "onset_ms",
            "ms",
            "When this attempt's clock started, from the start of the session: at board onset, "
            "or else at the second key of the attempt before.",
        ),
        Column("source_rt_ms", "ms", "Time from onset_ms to the key that chose the card."),
        Column("pile_rt_ms", "ms", "Time from that key to the key that chose the pile."),
        Column("cancels", "integer", "Cards chosen and put back before this attempt."),
        Column(
            "clock_step_ms",
            "ms",
            "Jump of the computer's clock during the attempt, already taken out of its times. "
            "Empty if there was none.",
        ),
        Column(
            "after_gap", "boolean", "1 on the first attempt after a pause or a resumed session."
        ),
    ),
)
