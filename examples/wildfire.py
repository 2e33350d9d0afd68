"""A Mesa model whose agents are a consa team: `pip install mesa`, then `python wildfire.py [PAGE.html]`."""

import sys
from pathlib import Path
from typing import Any

import mesa
from mesa.discrete_space import Cell, CellAgent, OrthogonalMooreGrid

import consa
from consa import Term

SIZE, LIGHTNING, SPREAD, BURNS_FOR = 20, 0.04, 0.01, 60


class Ranger(CellAgent):
    """A body. What it does comes from its mind."""

    def __init__(self, model: "Forest", name: str) -> None:
        super().__init__(model)
        self.name, self.cell = name, model.grid.all_cells.select_random_cell()

    def obey(self, action: consa.Action, forest: "Forest") -> None:
        assert self.cell is not None
        goal = forest.grid[tuple(action.term.args[0])]
        if action.term.name == "douse":
            forest.fires.pop(goal, None)
        elif self.cell is not goal:
            self.cell = min(self.cell.neighborhood, key=lambda cell: distance(cell, goal))
        if self.cell is goal:
            action.succeed()


class Forest(mesa.Model):
    """Lightning starts fires, which spread until they are put out or burn out."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        self.grid: Any = OrthogonalMooreGrid((SIZE, SIZE), random=self.random)
        self.rangers = {name: Ranger(self, name) for name in ["ranger1", "ranger2", "ranger3"]}
        self.fires: dict[Cell, int] = {}
        self.burnt: list[Cell] = []

    def step(self) -> None:
        sparks = [fire.neighborhood for fire in self.fires if self.random.random() < SPREAD]
        sparks += [self.grid.all_cells] * (self.random.random() < LIGHTNING)
        for cell in (cells.select_random_cell() for cells in sparks):
            if cell not in self.burnt:
                self.fires.setdefault(cell, self.steps)
        self.burnt += [cell for cell, lit in self.fires.items() if self.steps - lit >= BURNS_FOR]
        self.fires = {cell: lit for cell, lit in self.fires.items() if cell not in self.burnt}


def distance(one: Cell, other: Cell) -> int:
    return sum((a - b) ** 2 for a, b in zip(one.coordinate, other.coordinate, strict=True))


class Wildfire(consa.Domain):
    """Joins the two: actions go to the model, and what changes there comes back."""

    def start(self, episode: consa.Episode) -> None:
        self.forest = Forest(episode.seed)
        self.told: set[tuple[int, ...]] = set()
        self.report(episode)

    def step(self, episode: consa.Episode) -> None:
        for action in episode.actions:
            self.forest.rangers[action.agent].obey(action, self.forest)
        already = len(self.forest.burnt)
        self.forest.step()
        for cell in self.forest.burnt[already:]:
            episode.change(Term("burnt", cell.coordinate))
        self.report(episode)

    def report(self, episode: consa.Episode) -> None:
        lookout, fires = episode.body("lookout"), {tuple(cell.coordinate) for cell in self.forest.fires}
        for name, ranger in self.forest.rangers.items():
            assert ranger.cell is not None
            episode.body(name).place(ranger.cell.coordinate)
            for seer in lookout, episode.body(name):
                seer.keep_in_view(Term("at", name, ranger.cell.coordinate))
        for point in sorted(fires ^ self.told):
            fire = Term("burning", point)
            lookout.keep_in_view(fire if point in fires else ~fire)
            episode.place(f"fire at {point}", point if point in fires else None)
        self.told = fires


if __name__ == "__main__":
    run = consa.run(Path(__file__).with_suffix(".ron"), domain=Wildfire())
    print(f"doused: {run.measures['doused']:.0f}, burnt: {run.measures['burnt']:.0f}")
    if sys.argv[1:]:
        run.log.save_report(sys.argv[1])
