"""The goal and the rules for a newcomer, fitted to the options."""

from ghostgames_env.engine import Options


def how_to_play(options: Options) -> list[str]:
    spinner = (
        "two numbers from 1 to 6"
        if options["spinner"] is None
        else "two numbers, on a spinner made for this game"
    )
    paragraphs = [
        "Bring all four of your discs Home first. A disc enters on the star beside your start, "
        "goes counter-clockwise round the track for 63 squares, and then up your own home path. "
        "Home is 71 squares from the entry, and takes the exact count.",
        f"On your turn you spin {spinner}. Move by one and then by the other, with the same disc "
        "or two, or move one disc by their total. A disc enters from start only on a 5: one of "
        "the numbers, or their total.",
        "A spin is all or nothing. If you can use all of it, you must. If you cannot, nothing "
        "moves and your turn is lost.",
        "Land on a rival's disc to capture it: it goes back to its start, and after your spin "
        "you move one disc a bonus of 20. A bonus that no disc can play is lost.",
        "Stars are safe squares, which two colours may share. The one exception is a disc that "
        "enters: it captures any rival on its entry star. No square holds more than two discs.",
        "Two discs of one colour on one square are a blockade. No disc may pass it or land on "
        "it, not even its owner's.",
        "Doubles count four times: move four discs by the number each, two discs by twice the "
        "number each, or one disc by four times the number. With a disc in start, a double five "
        "may be two plain fives, of which one enters a disc. If you played the doubles, you spin "
        "again.",
        "A third doubles in one turn is not played. Of your discs that are not Home yet, the "
        "leading one goes back to start, and your turn ends.",
    ]
    if not options["strict_finish"]:
        paragraphs.append(
            "The finish is gentler: once all your discs are on your home path or Home, you play "
            "a single number of a spin that you cannot use whole."
        )
    if (sight := options["sight"]) is not None:
        paragraphs.append(
            f"Your sight is {sight}: a lone rival disc on a plain track square is unseen unless "
            "it is within that many squares of one of your discs on the track. You never see a "
            "rival's spin, and you see the board only on your own turns."
        )
    return [*paragraphs, f"A game that is not over after {options['max_turns']:,} spins is a draw."]
