"""The way from one table to another through declared or observed joins."""

from typing import NamedTuple

from catalog.model.joins import Join
from catalog.query.relationships import Columns, Relationships


class Step(NamedTuple):
    join: Join
    forward: bool
    """It goes from the foreign key to the row that the key refers to."""

    @property
    def start(self) -> tuple[str, Columns]:
        join = self.join
        return (join.from_id, join.from_columns) if self.forward else (join.to_id, join.to_columns)

    @property
    def end(self) -> tuple[str, Columns]:
        return Step(self.join, not self.forward).start


Path = tuple[Step, ...]


def shortest_paths(relationships: Relationships, from_id: str, to_id: str, limit: int) -> tuple[list[Path], int]:
    """Gives the best few of the shortest paths, and how many there are.

    The best are those that are declared, then those that multiply rows least often, then those made most often.
    """

    def rank(path: Path) -> tuple[int, int, int]:
        return (
            sum(step.join not in relationships.declared for step in path),
            sum(not relationships.keys[step.end[0]].is_unique(step.end[1]) for step in path),
            -sum(relationships.weight(step.join) for step in path),
        )

    if from_id == to_id:
        own: list[Path] = [(step,) for step in steps_from(relationships, from_id) if step.end[0] == to_id]
        return own[:limit], len(own)
    ahead = _tables_between(relationships, from_id, to_id) - {from_id}
    arrivals: dict[str, list[Step]] = {}
    edge: dict[str, list[Step]] = {from_id: []}
    while ahead:
        steps = [step for id_ in edge for step in steps_from(relationships, id_) if step.end[0] in ahead]
        edge = {}
        for step in steps:
            edge.setdefault(step.end[0], []).append(step)
        arrivals |= edge
        ahead -= edge.keys()
    best: dict[str, list[Path]] = {from_id: [()]}
    counts = {from_id: 1}
    for id_ in arrivals:
        paths = ((*path, step) for step in arrivals[id_] for path in best[step.start[0]])
        best[id_] = sorted(paths, key=rank)[:limit]
        counts[id_] = sum(counts[step.start[0]] for step in arrivals[id_])
    return best.get(to_id, []), counts.get(to_id, 0)


def _tables_between(relationships: Relationships, from_id: str, to_id: str) -> set[str]:
    """Finds the tables on any shortest path, with its two ends. Searching from both ends visits far fewer tables."""

    def joined_to(ids: set[str]) -> set[str]:
        joins = (join for id_ in ids for join in relationships.joins_by_table.get(id_, ()))
        return {end for join in joins for end in (join.from_id, join.to_id)}

    # From each end, the tables that are no join away, then one join away, and so on.
    searches = ([{from_id}], [{to_id}])
    while not (middle := searches[0][-1] & searches[1][-1]):
        levels = min(searches, key=lambda levels: len(levels[-1]))
        levels.append(joined_to(levels[-1]).difference(*levels[-2:]))
        if not levels[-1]:
            return set()
    found = set(middle)
    for levels in searches:
        reached = middle
        for level in reversed(levels[:-1]):
            reached = joined_to(reached) & level
            found |= reached
    return found


def steps_from(relationships: Relationships, table_id: str) -> list[Step]:
    """Lists a table's own foreign keys, then those that refer to it, then its observed joins."""
    steps = (Step(join, join.from_id == table_id) for join in relationships.joins_by_table.get(table_id, ()))
    return sorted(steps, key=lambda step: (not step.forward) if step.join in relationships.declared else 2)
