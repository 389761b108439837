"""Hands that are kept in tensors, and stepped by `advance`."""

from collections.abc import Sequence
from copy import copy, deepcopy
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from torch import Tensor

from euchre_env.agents.equity import match_equity
from euchre_env.agents.neural.encoder import COMPILED
from euchre_env.agents.neural.encoding import encoding_of
from euchre_env.agents.neural.features import CANONICAL
from euchre_env.engine import Array, Rules, ViewBatch
from euchre_env.engine.core.cards import NONE, NUM_CARDS
from euchre_env.engine.core.state import STATE
from euchre_env.learn.tensor import cuda
from euchre_env.learn.tensor.advance import Games, Tables, Turns, advance_all
from euchre_env.support.plugins import describe

CPU = torch.device("cpu")
_SCORES = 2**14  # drawn once, for hands to start at


class TensorGames:
    """On a device that has no `obstacle`. Records, such as `states`, are rows of bytes here."""

    def __init__(
        self,
        rule_sets: Sequence[Rules],
        encoder: str,
        device: torch.device,
        for_match: bool = False,
        for_critic: bool = False,
        deals_again: bool = False,
        for_rollout: bool = False,
    ) -> None:
        self.device, self.teams = device, rule_sets[0].teams
        first, *_ = encodings = [encoding_of(rules, COMPILED[encoder].parts) for rules in rule_sets]
        self.inputs, self.outputs = first.layout.size, first.outputs
        self.critic_inputs = for_critic * first.hidden_cards
        floats = self.inputs + self.critic_inputs + self.outputs
        self.row_bytes = 4 * floats + STATE.itemsize
        columns = [(e.rules, e.house, e.layout.offsets, e.critic_layout.offsets) for e in encodings]
        arrays = [*map(np.array, zip(*columns, strict=True)), *_for_goal(rule_sets, for_match)]
        self._tables = Tables._make(
            [*map(self._placed, arrays), for_match, for_critic, deals_again, for_rollout]
        )

    def deal(self, count: int, seed: int) -> Turns:
        self.states = self._zeros(count, STATE.itemsize)
        self._canons, self._seed = self._zeros(count, CANONICAL.itemsize), seed
        self.numbers = torch.arange(count, device=self.device)
        return self.play(self.numbers, torch.full_like(self.numbers, NONE, dtype=torch.int8))

    def play(self, live: Tensor, moves: Tensor) -> Turns:
        """Make a legal move, `int8 [n]`, in each of some games, `long [n]`."""
        rows = len(live)
        out = Turns(
            views=self._zeros(rows, STATE.itemsize),
            features=self._zeros(rows, self.inputs, dtype="float32"),
            actions=moves.new_full((rows, self.outputs), NONE),
            # A GPU's kernel cannot be given an empty array.
            critic_features=self._zeros(rows, self.critic_inputs or 1, dtype="float32"),
            cards=self._zeros(rows, 2, NUM_CARDS if self._tables.for_rollout else 1, dtype="int8"),
            seat=self._zeros(rows, dtype="int64"),
            terminated=self._zeros(rows, dtype="bool"),
            reward=self._zeros(rows, self.teams, dtype="float32"),
        )
        arrays = Turns(self._shared(out.views, STATE), *map(self._shared, out[1:]))
        kept = self._shared(self.states, STATE), self._shared(self._canons, CANONICAL)
        games = Games(*kept, self._seed)
        arguments = self._tables, games, self._shared(live), self._shared(moves), arrays
        if self.device == CPU:
            advance_all(*arguments)
        else:
            cuda.launch(self.device, rows, *arguments)
        return out._replace(critic_features=out.critic_features[:, : self.critic_inputs])

    def __deepcopy__(self, copied: dict[int, Any]) -> "TensorGames":
        twin = copy(self)  # the tables never change, and a GPU's cannot be copied
        vars(twin).update(deepcopy({k: v for k, v in vars(self).items() if k != "_tables"}, copied))
        return twin

    def _zeros(self, *shape: int, dtype: str = "uint8") -> Tensor:
        if self.device == CPU:  # NumPy asks for huge pages, so a large batch is thrice as fast
            return torch.from_numpy(np.zeros(shape, dtype))
        return torch.zeros(shape, dtype=getattr(torch, dtype), device=self.device)

    def _shared(self, tensor: Tensor, record: Any = None) -> Any:
        """The tensor's memory as an array, of records if their dtype is given."""
        share = Tensor.numpy if self.device == CPU else cuda.shared
        return share(tensor) if record is None else share(tensor.view(-1)).view(record)

    def _placed(self, array: Array) -> Any:
        record = array.dtype if array.dtype.names else None
        numbers = array if record is None else array.view(np.uint8)
        return self._shared(torch.from_numpy(numbers).to(self.device), record)


def _for_goal(rule_sets: Sequence[Rules], for_match: bool) -> tuple[Array, Array]:
    """The `equity` and the `scores` of `Tables`."""
    if not for_match:
        return np.zeros((1, 1, 1)), np.zeros((len(rule_sets), 1, rule_sets[0].teams), np.int8)
    equities, rng = [*map(match_equity, rule_sets)], np.random.default_rng(0)
    longest = max(len(each.table) for each in equities)
    tables = [np.pad(each.table, ((0, longest - len(each.table)), (0, 0))) for each in equities]
    scores = [each.draw_scores(np.zeros(_SCORES, int), rng) for each in equities]
    return np.array(tables), np.array(scores, np.int8)


def records_in(rows: Tensor) -> Array:
    return rows.cpu().numpy().view(STATE)[:, 0]


class TensorViews(ViewBatch):
    """Views that stay on their device until they are looked at, which few algorithms do."""

    def __init__(self, rules: Rules, rows: Tensor, games: Tensor) -> None:
        self.rules, self._rows, self._numbers, self._luck = rules, rows, games, None

    @cached_property
    def _records(self) -> Array:  # type: ignore[override]
        return records_in(self._rows)

    @cached_property
    def _games(self) -> Array:  # type: ignore[override]
        return self._numbers.cpu().numpy()

    def __reduce__(self) -> tuple[Any, ...]:
        return ViewBatch, (self.rules, self._records, self._games)


@cache
def obstacle(device: torch.device) -> str | None:
    """Why games cannot be stepped on a device. A GPU must first play some as the CPU does."""
    if device == CPU:
        return None
    if device.type != "cuda":
        return "only CUDA can step the games"
    if not find_spec("numba_cuda"):
        return "numba-cuda is missing: pip install -e '.[gpu]'"
    try:
        alike = plays_as_the_cpu(device, [Rules.preset("standard")], "history")
    except Exception as error:  # a driver, a toolkit or a NumPy that numba-cuda does not support
        return f"numba-cuda raised {describe(error).splitlines()[0]}"
    return None if alike else "numba-cuda's games differ from the CPU's"


def plays_as_the_cpu(
    device: torch.device, rule_sets: Sequence[Rules], encoder: str, count: int = 256
) -> bool:
    """Whether some hands of random moves give the same numbers, bit for bit."""
    options = dict.fromkeys(["for_match", "for_critic", "deals_again", "for_rollout"], True)
    both = [TensorGames(rule_sets, encoder, place, **options) for place in (CPU, device)]
    turns, rng = [games.deal(count, seed=0) for games in both], torch.Generator().manual_seed(0)
    for _ in range(40):
        # The views may differ in their padding, and all else is made from them.
        ours, theirs = (turn[1:] for turn in turns)
        if not all(torch.equal(a, b.cpu()) for a, b in zip(ours, theirs, strict=True)):
            return False
        outputs = (turns[0].actions != NONE).float().multinomial(1, generator=rng)
        moves = turns[0].actions.gather(1, outputs)[:, 0]
        turns = [games.play(games.numbers, moves.to(games.device)) for games in both]
    return True
