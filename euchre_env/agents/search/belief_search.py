"""A network, improved at the table by playing out the deals that it thinks likely."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from euchre_env.agents.base import (
    Agent,
    Assessment,
    Beliefs,
    Traits,
    beliefs_in,
    close_agent,
    draw_key,
    probabilities_for,
)
from euchre_env.agents.composite import MixAgent
from euchre_env.agents.equity import hand_results, has_match_equity, match_equity
from euchre_env.agents.loading import AgentSource, fresh_agent, name_of
from euchre_env.agents.neural.forward import SparseMLP
from euchre_env.agents.neural.policy import PolicyAgent, is_recurrent_agent
from euchre_env.agents.search.inference import Deals, Model, likely_deals
from euchre_env.agents.search.thrifty import SOLVED_TRICKS, Thrifty, play_then_solve
from euchre_env.agents.seating import play_out
from euchre_env.engine import Action, Array, Rules, View
from euchre_env.engine.core.cards import NONE
from euchre_env.engine.rules import require_partners
from euchre_env.engine.view import fair_view
from euchre_env.errors import EuchreError, whole_number

MAX_SAMPLES = 20_000
SAMPLES = {2: 300, 3: 800, 4: 400, 6: 240}  # by seats, so that a decision takes about as long
FIRST_STAGE = 60  # deals at least, as fewer would drop good moves by chance
MARGIN = 0.03  # in points: a move stays in only if it may well beat the leader by more
LONG_SHOT = 1e-5  # `act` does not search a move that the network gives less chance than this
KNOWN_EPSILON = 0.01  # the share of random moves allowed to an agent that it was told of
TRUST = 2  # in the network's log-odds, against the play-outs' squared error
# In two_player one card can swing 14 points, and a network can be sure of the wrong one.
TWO_PLAYER_TEMPERATURE = 5

Kind = TypeVar("Kind", bound=Agent)


class Trial(NamedTuple):
    """Some moves, each played out in the same deals."""

    moves: list[Action]
    priors: Array  # [moves], the network's probabilities
    weights: Array  # [deals]
    points: Array  # [moves, deals], the mover's reward for the hand
    payoffs: Array  # [moves, deals], what that is worth to the match, on a like scale
    wins: Array | None  # [moves, deals], the chance of the match afterwards, if it can be told
    endings: Array | None = None  # [moves, deals], as `_endings` numbers them
    alone: Array | None = None  # [moves, deals], whether the move was a call that it played alone

    def edges(self, results: Array, over: int) -> tuple[Array, Array]:
        """By move, its mean gain in `results` on the move numbered `over`, and a standard error."""
        gains = results - results[over]
        means = gains @ self.weights
        variances = np.square(gains - means[:, None]) @ np.square(self.weights)
        # A few deals can agree by luck, so suppose one more in which the moves are a point apart.
        return means, np.sqrt(variances + np.square(self.weights @ self.weights))

    def best_move(self) -> Action:
        return self.moves[self._advantages().argmax()]

    def probabilities(self, best: int) -> Array:
        """A softmax of what each move gains, in which the move numbered `best` is the highest."""
        advantages = self._advantages()
        odds = np.exp(np.minimum((advantages - advantages[best]) / MARGIN, -0.01))
        odds[best] = 1
        return odds / odds.sum()

    def _advantages(self) -> Array:
        """The noisier the play-outs, the more the network's own opinion counts."""
        usual = int(self.priors.argmax())
        gains, errors = self.edges(self.payoffs, usual)
        log_odds = np.log(np.maximum(self.priors, 1e-30) / self.priors[usual])
        return gains + TRUST * np.square(errors) * log_odds

    def contenders(self) -> list[Action]:
        """The best move so far, and any that more deals could show to be clearly better."""
        leader = self.best_move()
        gains, errors = self.edges(self.payoffs, self.moves.index(leader))
        hopes = zip(self.moves, gains + errors, strict=True)
        return [move for move, hope in hopes if move == leader or hope > MARGIN]

    def pooled(self, earlier: "Trial") -> "Trial":
        """With the deals of a trial of these moves and more. Each counts by its effective size."""
        rows = [earlier.moves.index(move) for move in self.moves]
        weights = np.hstack([w / (w @ w) for w in (self.weights, earlier.weights)])
        results: Any = [
            None if new is None else np.hstack([new, old[rows]])  # type: ignore[index]
            for new, old in zip(self[3:], earlier[3:], strict=True)
        ]
        return Trial(self.moves, self.priors, weights / weights.sum(), *results)


class SearchAgent(Agent):
    """Tries each move in up to `samples` likely deals, with the network `policy` playing on.

    It supposes that everyone else plays like that network, unless told the `opponents` or the
    `partner`. Deals are then weighted, and played out, by how those agents really move.
    """

    keeps_memory, skips_forced_moves = False, True

    def __init__(
        self,
        rules: Rules | str = "four_player",
        seed: int | None = None,
        samples: int | None = None,
        policy: AgentSource = "pretrained",
        opponents: AgentSource | None = None,
        partner: AgentSource | None = None,
    ) -> None:
        super().__init__(rules, seed)
        samples = SAMPLES[self.rules.seats] if samples is None else samples
        self.samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        network = fresh_agent(policy, self.rules, draw_key(self))
        if not isinstance(network, PolicyAgent):
            raise EuchreError(
                f"search needs a network, not {name_of(policy)}. Name a weights file."
            )
        self._policy = _without_memory(network, policy)
        if type(network) is PolicyAgent and isinstance(network.forward, SparseMLP):
            self._policy = Thrifty(network)
        if partner is not None:
            require_partners(self.rules)
        self._opponents, self._partner = self._supposed(opponents), self._supposed(partner)

    def _supposed(self, source: AgentSource | None) -> Agent:
        if source is None:
            return self._policy
        agent = fresh_agent(source, self.rules, draw_key(self))
        if Traits.of(agent).sees_all_cards:
            raise EuchreError(
                f"search cannot model {name_of(source)}, which sees all cards. Name a fair agent."
            )
        return _without_memory(agent, source)

    def act(self, view: View) -> Action:
        return self.race(view, self.candidates(view))

    def race(self, view: View, moves: Sequence[Action]) -> Action:
        """The best of some moves. Those that fall behind are not played out any further."""
        trial = None
        for count in self._stages():
            if len(moves) > 1:
                latest = self.trial(view, moves, count)
                latest = latest._replace(priors=self._tempered(latest.priors))
                trial = latest.pooled(trial) if trial else latest
                moves = trial.contenders()
        return trial.best_move() if trial else moves[0]

    def analyse(self, view: View) -> dict[Action, Assessment]:
        """The move that `act` finds has the highest probability. Values are the mean points."""
        moves, found = view.legal_actions, self.race(view, self.candidates(view))
        trial = self.trial(view, moves)
        probs = trial._replace(priors=self._tempered(trial.priors)).probabilities(
            moves.index(found)
        )
        rows = zip(moves, probs.tolist(), (trial.points @ trial.weights).tolist(), strict=True)
        return {move: Assessment(*figures) for move, *figures in rows}

    def beliefs(self, view: View) -> Beliefs:
        games, weights = self._deals(view, self._lineup(view), self.samples)
        return beliefs_in(view, games.states, weights)

    def close(self) -> None:
        close_agent(self._opponents)
        close_agent(self._partner)

    def trial(
        self, view: View, moves: Sequence[Action], count: int | None = None, partnered: bool = False
    ) -> Trial:
        """Play out some of the legal moves, by default in all of the samples.

        If `partnered`, they are calls, and it does not go alone unless it must.
        """
        priors, lineup = self._priors(view), self._lineup(view)
        deals = self._deals(view, lineup, count or self.samples)
        branches = deals.games[np.tile(np.arange(len(deals.games)), len(moves))]
        branches.step(np.repeat(moves, len(deals.games)))
        has_called = (branches.states["maker"] == view.seat) & (view.maker is None)
        if partnered:
            branches.step([branches.game(0).legal_actions()[-1]] * len(branches))
        is_early = len(view.past_tricks) < view.rules.tricks - SOLVED_TRICKS
        if view.rules.piles and is_early and all(agent is self._policy for agent in lineup):
            play_then_solve(branches, self._policy)
        else:
            play_out(branches, lineup)

        def by_move(by_team: Array) -> Array:
            return by_team[:, view.team].reshape(len(moves), -1)

        payoffs = points = by_move(branches.rewards())
        wins = None
        if has_match_equity(view.rules):
            equity, (score, dealer, won) = match_equity(view.rules), hand_results(branches)
            payoffs = by_move(equity.payoffs(score, dealer, won))
            wins = by_move(equity.win_probs(score + won, dealer + 1))
        probs = np.array([priors[move] for move in moves])
        endings = _endings(view, branches.states).reshape(len(moves), -1)
        alone = (has_called & (branches.states["alone"] > 0)).reshape(len(moves), -1)
        return Trial(list(moves), probs, deals.weights, points, payoffs, wins, endings, alone)

    def _lineup(self, view: View) -> list[Agent]:
        lineup = [self._partner, *[self._opponents] * (view.rules.teams - 1)]
        lineup = [lineup[(seat - view.seat) % view.rules.teams] for seat in range(view.rules.seats)]
        lineup[view.seat] = self._policy
        return lineup

    def _stages(self) -> list[int]:
        """The samples, split into at most three stages of a race."""
        first = max(FIRST_STAGE, self.samples // 8)
        ends = [end for end in (first, 3 * first) if 1.5 * end <= self.samples]
        return np.diff([0, *ends, self.samples]).tolist()

    def candidates(self, view: View) -> list[Action]:
        """The moves that the network does not rule out."""
        priors = self._priors(view)
        return [move for move in priors if self._tempered(priors[move]) >= LONG_SHOT]

    def _tempered(self, priors: Any) -> Any:
        return priors ** (1 / TWO_PLAYER_TEMPERATURE) if self.rules.piles else priors

    def _priors(self, view: View) -> dict[Action, float]:
        opinions = self._policy.analyse(fair_view(view))
        return {move: opinion.probability for move, opinion in opinions.items()}

    def _deals(self, view: View, lineup: list[Agent], count: int) -> Deals:
        return likely_deals(fair_view(view), list(map(self._model, lineup)), count, self.rng)

    def _model(self, agent: Agent) -> Model:
        # A stranger may be only roughly like the network, so its softmax is the better guess.
        if agent is self._policy:
            return Model(self._policy.softmax)
        if isinstance(agent, MixAgent):  # not knowing which was drawn, it takes their mean
            models = [self._model(part).probabilities for part in agent.parts]
            return Model(lambda views: np.average([m(views) for m in models], 0, agent.weights))
        return Model(partial(probabilities_for, agent), KNOWN_EPSILON)


def _endings(view: View, ended: Array) -> Array:
    """0 for a euchre, 1 if made, 2 for a march; 3 more if another team called; 6 if nobody did."""
    makers, tricks = ended["maker"] % view.rules.teams, view.rules.tricks
    taken = ended["tricks"][np.arange(len(ended)), makers]
    endings = 3 * (makers != view.team) + (taken > tricks // 2) + (taken == tricks)
    return np.where(ended["maker"] == NONE, 6, endings)


def _without_memory(agent: Kind, source: AgentSource) -> Kind:
    if is_recurrent_agent(agent):
        raise EuchreError(
            f"search cannot use {name_of(source)}, which is recurrent: the deals that it imagines "
            "have no earlier hands to set its state. Name a network without memory."
        )
    return agent
