"""Stand-ins for language models. They know nothing but their prompt."""

import re

from ghostgames_agents import TextAgent


def legal_moves(prompt):
    return {int(number): words for number, words in re.findall(r"^(\d+): (.*)", prompt, re.M)}


def first_move(prompt):
    return f"<move>{min(legal_moves(prompt))}</move>"


def rambler(prompt):
    return "I would move lane 0, or perhaps 1."


class Listener:
    """Keeps its prompts."""

    def __init__(self, reply=first_move):
        self.reply, self.prompts = reply, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.reply(prompt)


def follower(prompt):
    """Follows Spooky Stairs' figures, by way of its notes if it must, and moves its own."""
    noted = re.search(r"# Your notes\n([A-D?]{4})\n", prompt)
    lanes = list(noted[1] if noted else "????")
    events = r"covered figure (\w) in lane (\d)|swapped the ghosts in lanes (\d) and (\d)"
    for letter, lane, one, other in re.findall(events, prompt):
        if letter:
            lanes[int(lane)] = letter
        else:
            lanes[int(one)], lanes[int(other)] = lanes[int(other)], lanes[int(one)]
    disk, moves = re.search(r"Disks: (\w) for you", prompt)[1], legal_moves(prompt)
    own = "".join(lanes).find(disk)
    return f"<notes>{''.join(lanes)}</notes> <move>{own if own in moves else max(moves)}</move>"


class Rambler(TextAgent):
    def __init__(self, game, memory="history"):
        super().__init__(game, rambler, memory=memory)
