"""Whether one object stands in a relation to another, by the learned spatial terms."""

from verbarm.errors import InputError
from verbarm_sim.scene import Solid

TERMS = {"from": ("on", "in")}  # A thing is taken from what it is on or in.


def holds(relation: str, trajector: Solid, landmark: Solid) -> bool:
    """`relation` is a value of the feature `rel`."""
    from verbarm import relations

    found, terms = relations.between(trajector, landmark), TERMS.get(relation, (relation,))
    if not found.keys() >= set(terms):
        raise InputError(
            f'The arm has not learned "{relation}" as a place. It knows: {", ".join(sorted(found))}.'
        )
    return any(found[term] > relations.APPLIES for term in terms)
