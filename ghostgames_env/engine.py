"""All that games, solvers and studies may build on, beside the public classes.

They import it from here and nowhere else, which `make lint` checks. docs/extending.md is the guide,
and each name is documented where it is defined.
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
    TURN_LIMIT,
    Option,
    Options,
    flag_option,
    integer_option,
    max_turns_option,
)
from ghostgames_env.simulation.ruleset import (
    MAX_ACTIONS,
    RULESETS,
    Facts,
    Position,
    Positions,
    Ruleset,
    find_ruleset,
)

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
from ghostgames_env.simulation.jit.bits import (
    bit,
    bit_if,
    count_bits,
    has_bit,
    lowest_bit,
    members,
    set_of,
)
from ghostgames_env.simulation.jit.compiler import as_index, as_int, compiled, inlined, kernel
from ghostgames_env.simulation.jit.digest import code_digest
from ghostgames_env.simulation.jit.local_arrays import copy_into, local_structs, local_zeros
from ghostgames_env.simulation.threads import MAX_THREADS, spread, thread_count

# isort: split
# Words and pictures.
from ghostgames_env.render import art
from ghostgames_env.render.raster import to_image
from ghostgames_env.render.scene import (
    FONT,
    HEIGHT,
    WIDTH,
    X_RAY,
    Choice,
    Move,
    Picture,
    Piece,
    Point,
    Scene,
    View,
    between,
    name_of_viewer,
    placed,
    viewer_of,
)
from ghostgames_env.render.text import Text, headline
from ghostgames_env.render.voice import Voice

# isort: split
# Running games.
from ghostgames_env.api.action_log import record_of
from ghostgames_env.api.batch import states_in
from ghostgames_env.api.game import as_game
from ghostgames_env.api.game_record import states_along
from ghostgames_env.simulation.chance import derive_seed, fresh_seed
from ghostgames_env.simulation.jit.vectors import load_vector, rectified, store_vector
from ghostgames_env.simulation.seating import OUTSIDER, CompiledPolicy
from ghostgames_env.simulation.simulator import simulator_of, structs_of
from ghostgames_env.simulation.state_batch import ActionLog, StateBatch, SteppedBatch

# isort: split
# Agents.
from ghostgames_env.play.agent import (
    checked_observations,
    checked_rows,
    checked_slots,
    require_game,
    require_playable,
    slot_count,
)
from ghostgames_env.play.agent_handle import AgentHandle, marks_of, options_unlike
from ghostgames_env.play.agent_loading import (
    AgentLike,
    import_users_module,
    is_path,
    is_read_from_a_file,
    load_agent,
    name_of,
    named_agents,
    names_code,
    require_settings,
    settings_of,
    split_path,
    with_paths_replaced,
)
from ghostgames_env.play.agent_runner import AgentRunner
from ghostgames_env.play.learner import ITSELF, LearnerBatch
from ghostgames_env.play.views import STAMP, hides_own_actions, recall_of, recall_shown_by

# isort: split
# Checks, errors, files and array types.
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import (
    GhostGamesError,
    IllegalActionError,
    InputError,
    PlayError,
    UnknownPastWarning,
)
from ghostgames_env.utils.extras import missing_from, require_extra
from ghostgames_env.utils.files import (
    DRAFTS,
    LOCK,
    atomic_file,
    locked,
    read_bytes,
    read_versioned_json,
    require_unused,
    stamp,
    user_path,
    write_atomically,
    write_json,
)
from ghostgames_env.utils.key_values import parse_settings, parse_value
from ghostgames_env.utils.progress import Progress
from ghostgames_env.utils.types import Bools, Doubles, Floats, Ints, Struct, Structs
