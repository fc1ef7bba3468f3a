"""A language model plays Spooky Stairs, and each of its moves is priced by the exact solver.

It needs the `openai` package, and any server that speaks its protocol:

    python examples/language_model.py HuggingFaceTB/SmolLM2-135M-Instruct --games 20

From this folder, any command takes the agent as language_model:ChatModel:model=NAME.
"""

import argparse
import os

from openai import OpenAI

import ghostgames_env as gg
from ghostgames_agents import TextAgent
from ghostgames_experiments import print_result, study_memory

LOCAL_SERVER = "http://127.0.0.1:8000/v1"


class ChatModel(TextAgent):
    def __init__(
        self,
        game: gg.Game,
        model: str,
        url: str = LOCAL_SERVER,
        max_tokens: int = 400,
        memory: str = "history",
        concurrency: int = 8,
        cache: str = "runs/replies",
    ) -> None:
        # The client itself tries again after a timeout or a rate limit.
        client = OpenAI(base_url=url, api_key=os.environ.get("OPENAI_API_KEY", "none"))

        def reply(prompt: str) -> str:
            completion = client.chat.completions.create(
                model=model,
                messages=[{"role": "user", "content": prompt}],
                temperature=0,
                max_tokens=max_tokens,
            )
            # The server has answered, so no text means that the model refused or ran out of tokens.
            return str(completion.choices[0].message.content or "")

        name = f"{model}, {max_tokens} tokens"  # kept replies hold only for the same settings
        super().__init__(
            game, reply, memory=memory, concurrency=concurrency, model=name, cache=cache
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="as the server names it")
    parser.add_argument("--url", default=LOCAL_SERVER)
    parser.add_argument("--max-tokens", type=int, default=400, help="of one reply")
    parser.add_argument("--memory", choices=["history", "notes"], default="history")
    parser.add_argument("--concurrency", type=int, default=8, help="calls at a time")
    parser.add_argument("--cache", default="runs/replies", help="a folder for the replies")
    parser.add_argument("--steps", type=int, default=9, help="of the staircase")
    parser.add_argument("--games", type=int, default=20)
    settings = vars(parser.parse_args())

    game = gg.load("spooky_stairs", players=2, steps=settings.pop("steps"))
    games = settings.pop("games")
    print_result(study_memory(game, ChatModel(game, **settings), games))
