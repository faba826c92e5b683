"""One point: a value for every unknown, drawn when it is first needed."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from gmpy2 import mpq

from symreg.sample.budget import Budget
from symreg.sample.draw import functions
from symreg.sample.draw.clauses import Clause
from symreg.sample.draw.dice import Dice
from symreg.sample.draw.forms import Form, form_of
from symreg.sample.draw.model import Model
from symreg.sample.draw.problem import Problem
from symreg.sample.draw.solve import Demand, equation_gaps
from symreg.sample.draw.unknown import Unknown
from symreg.sample.evaluate.scope import FORMAL_EFFORT, Scope, Truth, Value, as_value
from symreg.sample.evaluate.statements import parts, truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ZERO, Ball, Number
from symreg.sample.numbers.formal import Polynomial
from symreg.sample.numbers.functions import bits, estimate
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import Circular, Rejected, Unsure
from symreg.terms import Op, Term
from symreg.terms.names import names
from symreg.terms.walk import conjuncts, contains

BITS, MAX_BITS = 128, 4096
MAX_EXACT_BITS = 4000  # a recurrence that squares would soon fill the memory
MAX_UNROLLED = 600
MAX_NEIGHBOURS = 5
WINDOWS = (4, 8)  # the least and the most instances that stand for an endless range
AT_REST = 4  # equal members in a row, which is more than a recurrence looks back
STRIDE = 6  # members are drawn this far apart first, which keeps the recursion shallow
PROBES = ("plain", "fractions", "ties", "plain", "large", "small", "integers", "negative")

# A symbol; a family's name and indices; or a function's name and number of scalar arguments.
Key = Hashable
Demands = Callable[[], list[Demand]]


@dataclass(frozen=True)
class Recipe:
    """All that decides a point. A wish is kept if the facts allow it."""

    seed: int
    temper: str
    order: tuple[Term, ...]
    wishes: Mapping[Key, Matrix] = field(default_factory=dict)
    thresholds: Sequence[Number] = ()
    bits: int = BITS
    firm: bool = False  # give up on the point, rather than on a wish
    fine: bool = False  # look closer and further, to confirm a failure


class Point:
    def __init__(self, problem: Problem, recipe: Recipe, budget: Budget) -> None:
        self.problem, self.recipe, self.budget = problem, recipe, budget
        self.dice = Dice(recipe.seed, recipe.temper, recipe.thresholds)
        self.root = Scope(self)
        self.values: dict[Key, Matrix] = {}
        self.drawn: dict[Key, tuple[Term, Form]] = {}
        self.certainty = Truth.YES  # that the facts hold, and the values are what they seem
        self.estimated = False  # a value rests on an estimate of its error, not a bound
        self.on_kink = False
        # For a relation: its extremum, and the value of the variable there that refuted it.
        self.rivals: dict[Term, tuple[Term, Value]] = {}
        self.plain_outcomes = False  # they have probability 0, so they only illustrate a failure
        self.window = WINDOWS[0]
        self.watcher: Callable[[Scope, Term], None] | None = None
        self.last_read = -1  # the highest index of a member, other than to check an endless fact
        self._pending: list[Key] = []
        # Facts that were only checked for the first few members, and the highest index of those.
        self.endless: dict[Clause, int] = {}
        self.kept_scopes: dict[Hashable, Any] | None = None  # see `Scope.shared`

    @property
    def is_busy(self) -> bool:
        """Whether values are still being tried out, or every step is being watched."""
        return bool(self._pending or self.watcher)

    @cached_property
    def model(self) -> Model:
        return Model(self)

    def meet_facts(self) -> None:
        for unknown in self.recipe.order:
            if unknown.op is Op.APPLY:
                sizes = map(self.root.sizes, unknown.args)
                self._coefficients(unknown, sum(rows * columns for rows, columns in sizes))
            else:
                self.value_of(unknown, ())
        if self.problem.laws.names:
            counts = [x for x in (*self.problem.sizes, *self.problem.counters) if x in self.values]
            longest = max([int(estimate(self.values[x][0][0])) for x in counts], default=0)
            self.window = min(max(longest + 1, WINDOWS[0]), WINDOWS[1])
            self.model.fit()
            self.last_read = -1
        for clause in self.problem.late:
            before, self.last_read = self.last_read, -1
            self._check(clause)
            if clause in self.endless:
                self.endless[clause], self.last_read = self.last_read, before
                self.root.known.clear()  # so that what the goal reads is noticed
            self.last_read = max(self.last_read, before)

    def doubt(self) -> None:
        """The point may still speak for the claim, but no longer against it."""
        self.certainty = min(self.certainty, Truth.LIKELY)

    def _check(self, clause: Clause) -> None:
        laws, rules = self.problem.laws, self.problem.leads
        found = self.model.truth_of(clause) if laws.names else truth(self.root, clause.fact)
        if found < Truth.LIKELY:
            raise Rejected
        # A fact that is met member by member holds beyond the instances that were just tried.
        arranged = clause in rules and clause.is_steady(rules[clause].args)
        if not (arranged and (clause.binders or clause.statement.data == "=")):
            self.certainty = min(self.certainty, found)
        elif clause.binders and found is Truth.LIKELY:
            self.endless.setdefault(clause, -1)

    def meet_facts_further(self) -> None:
        """Before a point convicts, the facts about families have to go on as they began."""
        # a₉ may have been read while aᵢ ≤ bᵢ was only checked for the first few members.
        couplings = [c for c in self.endless if c in self.problem.leads and len(c.families) > 1]
        # Through aᵢ ≤ bᵢ₊₅, what is said of b₁₄ bears on a₉ too.
        ahead = sum(max(index - self.window, 0) for index in self.endless.values())
        last_read, furthest = self.last_read, max(self.last_read, 1)
        reach = furthest + max(ahead, 2)
        if any(reach ** len(clause.binders) > MAX_UNROLLED for clause in couplings):
            self.doubt()
        elif reach > self.window:
            self.window = reach
            for clause in couplings:
                self.root.known.pop(clause.fact, None)
                self._check(clause)
        outran = self.problem.laws.names and self.model.outran_facts(furthest + ahead)
        if outran or self._may_run_out():
            self.doubt()
        self.last_read = last_read

    def _may_run_out(self) -> bool:
        """x_{t+1} = x_t - c and x_t ≥ 0 force c ≤ 0, which no number of first members shows."""
        goal, leads = self.problem.goal, self.problem.leads
        drifting = [c for c in self.endless if c.drifts]
        # A single fact can always be met again, if the next member is one of its summands.
        if len(self.endless) == 1:
            drifting = [c for c in drifting if leads.get(c) not in c.summands]
        if not drifting or all(map(self._has_come_to_rest, self.endless)):
            return False
        if not contains(goal, Op.MEMBER) and any(goal.free & c.fact.free for c in drifting):
            return True
        if any(names(goal) & c.functions_of_index for c in drifting):
            return True
        rules = [c for c in self.endless if c in leads]
        driven = {leads[c].data for c in rules if c.drifts or c.statement.data == "="}
        driven |= {name for c in drifting if c not in leads for name in c.families}
        # A single rule is met anew by each member, but a fact about moments is no rule.
        bounds = [c for c in self.endless if len(self.endless) > 1 or c not in leads]
        return any(self._closes_in(c) for c in bounds if driven.intersection(c.families))

    def _has_come_to_rest(self, clause: Clause) -> bool:
        """Sequences that have stopped changing can go on so, under a fact that does not change."""
        if len(clause.binders) > 1 or clause.has_bare_index or clause not in self.problem.leads:
            return False
        members = sorted(key for key in self.values if type(key) is tuple and len(key) == 2)
        tails = ([self.values[k] for k in members if k[0] == x][-AT_REST:] for x in clause.families)
        return all(tail == tail[:1] * AT_REST for tail in tails)

    def _closes_in(self, clause: Clause) -> bool:
        """Whether the slack in a bound shrinks faster than geometrically, or swings ever wider."""
        if clause.statement.data not in ("<", "<=", ">", ">=", "!="):
            return False
        last = list(parts(self.root, clause.fact))[-3:]
        slacks = [[abs(estimate(gap)) for gap in equation_gaps(*instance)] for instance in last]
        courses = zip(*slacks) if len(last) == 3 else ()
        # Steps such as c/t shrink, and yet add up to more than any slack.
        varies = any(fact.has_bare_index for fact in self.endless)
        return any((c < b and (varies or a * c < b * b)) or b < a < c for a, b, c in courses)

    def value_of(self, term: Term, indices: tuple[int, ...]) -> Matrix:
        key = (term.data, indices) if term.op is Op.MEMBER else term
        if key in self.values:
            if key in self._pending[:-1]:
                raise Circular("the members of a family depend on each other")
        elif term.op is Op.MEMBER:
            self._member(key, term, indices)
        else:
            self._draw(key, term, self._owned_by(term))
        self.note_reading(indices)
        return self.values[key]

    def note_reading(self, indices: Sequence[int]) -> None:
        for index in indices:
            # The checks of a fact about all integers start at 0, so they never get below it.
            self.last_read = max(self.last_read, index if index >= 0 else MAX_UNROLLED)

    def _owned_by(self, term: Term) -> Demands:
        clauses = self.problem.owned(self.recipe.order).get(term, ())
        return lambda: [Demand(self.root, clause.fact, term, clause.hint) for clause in clauses]

    def _member(self, key: Key, term: Term, indices: tuple[int, ...]) -> None:
        rules = [(c, lead) for c, lead in self.problem.leads.items() if lead.data == term.data]
        if not rules:
            self._draw(key, term, list)
            return
        if min(indices, default=0) < 0:  # before the start of what was unrolled
            self.doubt()
        if len(indices) == 1 and indices[0] > STRIDE:
            if indices[0] > MAX_UNROLLED:
                raise Unsure("a recurrence would have to be unrolled too far")
            for earlier in range(STRIDE, indices[0], STRIDE):
                self.value_of(term, (earlier,))

        def demands() -> list[Demand]:
            return [
                Demand(scope, clause.statement, lead, clause.hint)
                for clause, lead in rules
                for scope in clause.matches(self.root, lead.args, indices)
            ]

        value = self._draw(key, term, demands)
        if max(map(bits, matrices.entries(value))) > MAX_EXACT_BITS:
            self.assign(key, matrices.each(lambda x: Ball(x) if type(x) is mpq else x, value))

    def apply(self, call: Term, arguments: Sequence[Number]) -> Matrix:
        coefficients = self._coefficients(call, len(arguments))
        self.budget.spend(len(coefficients) * len(coefficients[0]))
        return self.root.shaped(call, functions.evaluate(coefficients, arguments))

    def _coefficients(self, call: Term, arguments: int) -> Matrix:
        rows, columns = self.root.sizes(call)
        key = call.data, arguments, rows * columns
        if key not in self.values:
            if arguments > functions.MAX_ARGUMENTS:
                raise Unsure("a function has too many arguments")
            demands = self._owned_by(self.problem.functions.get(call.data, call))
            form = form_of(rows * columns, len(functions.powers(arguments)))
            constrained = call.data in self.problem.constrained
            draw = partial(functions.draw, self.dice, rows * columns, arguments, constrained)
            self._draw(key, call, demands, form, draw)
        return self.values[key]

    def _draw(
        self, key: Key, term: Term, demands: Demands, form: Form | None = None, draw: Any = None
    ) -> Matrix:
        def place(value: Matrix) -> list[Demand]:
            self.assign(key, value)
            effort = FORMAL_EFFORT**2 if type(value[0][0]) is Polynomial else 1
            self.budget.spend(effort * (1 + len(value) * len(value[0]) // 2))
            return demands()

        watcher, self.watcher = self.watcher, None
        self._pending.append(key)
        try:
            asked = demands()
            form = form or self._form(term, asked)
            self.drawn[key] = term, form
            wish = _fitted(self.recipe.wishes.get(key) or self._at_rest(key), form)
            if wish and not asked:
                self.values[key] = wish
                return wish
            counter = term in self.problem.counters or term in self.problem.sizes
            unknown = Unknown(self, form, place, counter, draw)
            value, found = unknown.settle(self.dice.next_temper(), wish, self.recipe.firm)
        except BaseException:
            self.values.pop(key, None)
            raise
        finally:
            self._pending.pop()
            self.watcher = watcher
        self.certainty = min(self.certainty, found)
        return value

    def _at_rest(self, key: Key) -> Matrix | None:
        """The member before, in a sequence that the goal ignores: a constant cannot run out."""
        match key:
            case (family, (int(k),)) if family in self.problem.idle and not self.recipe.firm:
                return self.values.get((family, (k - 1,)))
        return None

    def assign(self, key: Key, value: Matrix) -> None:
        if self.values.get(key, value) is not value:
            self.root.known.clear()
        self.values[key] = value

    def _form(self, term: Term, demands: Sequence[Demand]) -> Form:
        if term in self.problem.sizes:
            return form_of(1, 1, frozenset(["natural"]))
        qualities = {
            s.data for _, s, subject, _ in demands if s.op is Op.IS and s.args[0] is subject
        }
        return form_of(*self.root.sizes(term), frozenset(qualities))

    def probes(self, scope: Scope, variable: Term, domain: Term) -> list[Value]:
        """Some values of a bound variable in its domain, among them some next to the unknowns."""

        def place(value: Matrix) -> list[Demand]:
            inner = scope.bind(variable, value)
            self.budget.spend(1 + len(value) * len(value[0]) // 2)
            return [Demand(inner, statement, variable) for statement in conjuncts(domain)]

        form = self._form(variable, [Demand(scope, s, variable) for s in conjuncts(domain)])
        unknown, found = Unknown(self, form, place), []
        watcher, self.watcher = self.watcher, None
        for wish in self._near_unknowns(variable):
            with suppress(Rejected):
                found.append(unknown.settle("plain", wish, firm=True)[0])
        with suppress(Rejected):
            for temper in PROBES:
                found.append(unknown.settle(temper)[0])
        self.watcher = watcher
        return [as_value(variable, value) for value in found]

    def _near_unknowns(self, variable: Term) -> Iterator[Matrix]:
        alike = [x for x in self.values if isinstance(x, Term) and x.shape == variable.shape]
        for x in [x for x in alike if x not in self.problem.sizes][:MAX_NEIGHBOURS]:
            if matrices.is_exact(value := self.values[x]):
                step = matrices.each(lambda _: self.dice.number("plain") / 256, value)
                yield from (value, matrices.plus(value, step), matrices.minus(value, step))


def _fitted(wish: Matrix | None, form: Form) -> Matrix | None:
    """The wish, cut or padded to the form's shape."""
    if wish is None or (len(wish), len(wish[0])) == (form.rows, form.columns):
        return wish
    rows = [[*row, *[ZERO] * form.columns] for row in (*wish, *[[]] * form.rows)]
    return [row[: form.columns] for row in rows[: form.rows]]
