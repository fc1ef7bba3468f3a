"""What a game, an agent or a study of your own builds on. docs/extending.md is the guide.

Our games import nothing else, as `make lint` checks. Each name is documented where it is defined.
"""

# Declaring a game.
from ghostgames_env.registry import register_game
from ghostgames_env.simulation.layout import Layout
from ghostgames_env.simulation.options import (
    FIRST_PLAYER,
    PERFECT,
    PLAYERS,
    RECALL_BLOCK,
    RECALLS,
    RIVALS_ONLY,
    Option,
    Options,
    flag_option,
    integer_option,
    max_turns_option,
)
from ghostgames_env.simulation.ruleset import Facts, Position, Positions, Ruleset

# isort: split
# A game's state, and the rules that all games share.
from ghostgames_env.simulation.jit.structs import (
    Flag,
    Flags,
    Float32s,
    Float64s,
    Int8,
    Int8s,
    Int32,
    Int32s,
    Int64,
    struct_dtype,
)
from ghostgames_env.simulation.state_struct import (
    CHANCE,
    DICE,
    DRAW_FIRST_PLAYER,
    MAX_PLAYERS,
    NOBODY,
    TERMINAL,
    StateStruct,
    await_action,
    await_chance,
    await_dice_or_truncate,
    end_game,
    end_with_winner,
    has_turn,
    legal_list,
    offset_from,
    seat_after,
)

# isort: split
# Compiling.
from ghostgames_env.simulation.jit.bits import bit, bit_if, count_bits, has_bit, lowest_bit, members
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.local_arrays import copy_into, local_structs, local_zeros
from ghostgames_env.simulation.threads import spread

# isort: split
# Words and pictures.
from ghostgames_env.render import art
from ghostgames_env.render.scene import (
    X_RAY,
    Choice,
    Move,
    Picture,
    Piece,
    Point,
    Scene,
    between,
    placed,
)
from ghostgames_env.render.text import Text, headline
from ghostgames_env.render.voice import Voice

# isort: split
# Running games.
from ghostgames_env.api.action_log import record_of
from ghostgames_env.api.batch import states_in
from ghostgames_env.simulation.seating import CompiledPolicy
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_batch import StateBatch

# isort: split
# Agents.
from ghostgames_env.play.agent import checked_rows, checked_slots, slot_count
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import load_agent
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.play.learner import LearnerBatch

# isort: split
# Checks, errors, files and array types.
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import atomic_file, read_versioned_json, user_path
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Struct, Structs
