"""The goal and the rules for a newcomer, fitted to the options."""

from ghostgames_env.engine import Options


def how_to_play(options: Options) -> list[str]:
    neutrals = options["ghosts"] - options["players"]
    paragraphs = [
        "Get your figure to the top of the stairs first: it starts on step 0, and the top is "
        f"step {options['steps'] - 1}. Your figure is the one with the colour and letter of your "
        "disk. Ghosts will cover the figures and trade places, so remember which one hides yours. "
        "Whoever owns a figure wins when it arrives, no matter who moved it there.",
        f"Each of the {options['ghosts']} figures climbs in a lane of its own, numbered from 0. "
        "On your turn you roll a die with the faces 1, 2, 3, 4, ghost and ghost. You cannot pass.",
        "On a number, move up that many steps; a roll that overshoots still reaches the top. "
        "While your figure is bare, you must move it. Once it is covered, you may move any "
        "covered figure, so you can move a rival's by mistake.",
        "On a ghost, cover any bare figure, yours or a rival's. Covered figures are ghosts, "
        "which all look alike. Nobody may peek, so remember which lane holds yours.",
        "Once no figure is bare, a ghost on the die makes you swap two ghosts: each takes the "
        "other's lane and step. Swap yours ahead or a rival's behind, and keep track.",
    ]
    if neutrals:
        paragraphs.append(
            f"{'One ghost is' if neutrals == 1 else f'{neutrals} ghosts are'} neutral (n): "
            "owned by nobody, and covered from the start. A neutral moves and swaps like any "
            "ghost. At the top it leaves play, and the game goes on."
        )
    if options["cover_first"]:
        paragraphs.append("The die shows the ghost every time until all figures are covered.")
    if options["secret_swaps"]:
        paragraphs.append(
            "Swaps are secret. Instead of swapping two ghosts you may feint: handle them, and "
            "leave them as they were. Your rivals see which two you handled, but not whether "
            "you swapped them, and you cannot tell their swaps from their feints either."
        )
    if options["disk_swap"]:
        paragraphs.append(
            "Instead of two ghosts, you may swap two players' disks, in plain view. The figures "
            "stay where they are, and each of the two players now owns the other's."
        )
    if options["play_on"]:
        paragraphs.append(
            "Play goes on after the first arrival, for second and third place, until one "
            "player is left."
        )
    return [*paragraphs, f"A game that is not over after {options['max_turns']:,} rolls is a draw."]
