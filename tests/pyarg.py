"""Checks the oracle of tests/scenarios against PyArg's ASPIC+, with the weakest link.

    pip install python-argumentation
    CONSA_DISPUTES=$PWD/disputes.jsonl cargo test the_oracle
    python tests/pyarg.py disputes.jsonl

A datum is a defeasible rule from an axiom, and so is a premise `\\+ p`, of which `p` is a contrary.
"""

import json
import sys
from pathlib import Path

from py_arg.algorithms.semantics.get_grounded_extension import get_grounded_extension
from py_arg.aspic_classes.argumentation_system import ArgumentationSystem
from py_arg.aspic_classes.argumentation_theory import ArgumentationTheory
from py_arg.aspic_classes.defeasible_rule import DefeasibleRule
from py_arg.aspic_classes.literal import Literal
from py_arg.aspic_classes.orderings.argument_orderings.weakest_link_ordering import (
    WeakestLinkElitistOrdering,
)
from py_arg.aspic_classes.orderings.preference_preorder import PreferencePreorder

HIGH = 2


def standing(dispute):
    rules = [
        (rule["premises"] + [f"no {it}" for it in rule["absent"]], rule["head"], rule["strength"])
        for rule in dispute["rules"]
    ]
    rules += [([], it["fact"], it["strength"]) for it in dispute["data"]]
    absences = {it for rule in dispute["rules"] for it in rule["absent"]}
    rules += [([], f"no {it}", HIGH) for it in absences]
    # PyArg tells rules apart by their text, so each has an axiom of its own.
    axioms = [f"axiom{n}" for n in range(len(rules))]
    rules = [([axioms[n], *body], head, strength) for n, (body, head, strength) in enumerate(rules)]
    names = {name for body, head, _ in rules for name in [*body, head]} | absences
    language = {name: Literal(name) for name in names}
    contraries = {name: set() for name in names}
    for name in names:
        other = name[3:] if name.startswith("no ") else name[1:] if name[0] == "~" else f"~{name}"
        contraries[name] |= {language[other]} if other in names else set()
    ranked = [
        (DefeasibleRule(f"d{n}", {language[it] for it in body}, language[head]), strength)
        for n, (body, head, strength) in enumerate(rules)
    ]
    order = PreferencePreorder([(a, b) for a, low in ranked for b, high in ranked if low <= high])
    system = ArgumentationSystem(language, contraries, [], [it for it, _ in ranked], order)
    theory = ArgumentationTheory(system, [language[it] for it in axioms], [])
    ordering = WeakestLinkElitistOrdering(order, theory.ordinary_premise_preferences)
    extension = get_grounded_extension(theory.create_abstract_argumentation_framework("", ordering))
    claims = {str(argument.conclusion) for argument in extension}
    return {it for it in claims if it not in axioms and not it.startswith("no ")}


def is_circular(dispute):
    """PyArg lists arguments for ever if a claim can support itself."""
    edges = {(it, rule["head"]) for rule in dispute["rules"] for it in rule["premises"]}
    for _ in dispute["rules"]:
        edges |= {(a, d) for a, b in edges for c, d in edges if b == c}
    return any(a == b for a, b in edges)


disputes = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
disputes = [it for it in disputes if not is_circular(it)]
differing = [it for it in disputes if standing(it) != set(it["standing"])]
for dispute in differing[:3]:
    print(dispute, sorted(standing(dispute)))
print(f"{len(disputes) - len(differing)} of {len(disputes)} agree")
sys.exit(bool(differing))
