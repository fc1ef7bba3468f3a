"""What a model is asked, and how its reply is read."""

import re
from collections.abc import Collection, Mapping, Sequence

from ghostgames_agents.text.narrator import Narrator
from ghostgames_env.simulation.ruleset import find_ruleset

MOST_NOTES = 1000  # characters

# They hold no placeholder, which small models copy.
_ANSWER = (
    "Choose one of the legal moves. End your reply with its number, between <move> and </move>."
)
_NOTE_TAGS = "between <notes> and </notes>"
_ASK_FOR_NOTES = (
    "Next time you will be shown none of this again, only what happens from now on and your "
    f"notes. To replace them, write up to {MOST_NOTES:,} characters {_NOTE_TAGS}."
)
_CHOICES_ARE_HIDDEN = "You will not be reminded of the moves that you choose."
_ANY_CASE = re.IGNORECASE | re.DOTALL
_THOUGHT = r"(?:think|thinking|thought|reasoning|analysis)"
# A block, one that was cut off, or one whose opening tag the chat template gave.
_REASONING = re.compile(
    rf"<{_THOUGHT}>.*?(?:</{_THOUGHT}>|\Z)|\A(?:(?!<{_THOUGHT}>).)*</{_THOUGHT}>", _ANY_CASE
)
_MOVE = re.compile(r"<move>((?:(?!<move>).)*?)(?:</move>|\Z)", _ANY_CASE)
_NOTES = re.compile(r"<notes>((?:(?!<notes>).)*?)</notes>", _ANY_CASE)
_MARKUP = re.compile(r"```\w*\n|\\boxed|[*_`$\"'{}\[\]()\\]")
_NUMBER = re.compile(r"(\d{1,9})\.?")


def as_first_worded(prompt: str) -> str:
    """Replies are kept under this, so that a change of wording loses none that were paid for."""
    kept = prompt.replace("number, between <move> and </move>", "number N, as <move>N</move>")
    return kept.replace(_NOTE_TAGS, "as <notes>TEXT</notes>")


def introduction(narrator: Narrator, hides_its_choices: bool = False) -> str:
    game = narrator.game
    ruleset = find_ruleset(game.id)
    rules = ruleset.text.rules(game.options) or [ruleset.summary]
    opening = f"You are playing a game for {game.players}. Play to win."
    legend = narrator.legend() + f" {_CHOICES_ARE_HIDDEN}" * hides_its_choices
    return "\n\n".join([opening, _section("Rules", rules), legend])


def question(
    events: Sequence[str], notes: str | None, board: Sequence[str], moves: Mapping[int, str]
) -> str:
    """`notes` is None for a model that is shown every event of the game."""
    events = events or ["Nothing yet."]
    if notes is None:
        past, answer = [_section("What has happened so far", events)], [_ANSWER]
    else:
        past = [_section("Your notes", [notes or "None yet."])]
        past.append(_section("What has happened since you were last asked", events))
        answer = [_ASK_FOR_NOTES, _ANSWER]
    legal = _section("Legal moves", [f"{action}: {words}" for action, words in moves.items()])
    return "\n\n".join([*past, _section("Now", board), legal, _section("Your answer", answer)])


def second_try(prompt: str, legal: Collection[int]) -> str:
    """It holds no marked move, which a model that only echoes it would seem to have chosen."""
    numbers = ", ".join(map(str, legal))
    return f"{prompt}\n\nYour first reply named no legal move. Reply with one number of: {numbers}"


def answer_in(reply: str, prompt: str) -> str:
    """The reply without its reasoning, and without any echo of the prompt or its instructions."""
    for echo in (prompt, _ASK_FOR_NOTES, _ANSWER):
        reply = reply.replace(echo, "")
    return _REASONING.sub("", reply)


def move_in(answer: str, legal: Collection[int], prompt: str) -> int | None:
    """Its last marked move, or an answer that is only a number. Nothing is guessed from prose."""
    echoes = {line for line in prompt.splitlines() if not _NUMBER.fullmatch(line)}
    answer = "\n".join(line for line in _NOTES.sub("", answer).split("\n") if line not in echoes)
    found = _NUMBER.fullmatch(_MARKUP.sub("", [answer, *_MOVE.findall(answer)][-1]).strip())
    return int(found[1]) if found and int(found[1]) in legal else None


def notes_in(answer: str) -> str | None:
    found: list[str] = _NOTES.findall(answer)
    # A marked move in them would pass for an answer if the model echoed its prompt.
    return (
        re.sub("</?move>", "", found[-1], flags=_ANY_CASE).strip()[:MOST_NOTES] if found else None
    )


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([f"# {title}", *lines])
