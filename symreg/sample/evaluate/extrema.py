"""Minima, maxima and where they are attained."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import inf

from gmpy2 import OverflowResultError, mpq

from symreg.sample.evaluate import statements
from symreg.sample.evaluate.calculus import FAR, beside
from symreg.sample.evaluate.convergence import bulk
from symreg.sample.evaluate.domains import bounds_of, inside, instances
from symreg.sample.evaluate.landmarks import NEAR, TINY, between, is_valley, landmarks, root_between
from symreg.sample.evaluate.scope import Diverges, Scope, Truth, Value, as_value, rule
from symreg.sample.evaluate.statements import compare, parts, related, with_indeterminates
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ZERO, Ball, Number
from symreg.sample.numbers.formal import Formal, Level, coefficient, degree, monomials
from symreg.sample.numbers.functions import FUNCTIONS, estimate, rational_near, sign
from symreg.sample.trouble import NotPolynomial, Undefined, Unsure
from symreg.terms import Op, Term
from symreg.terms.build import TRUE
from symreg.terms.walk import subterms

DIRECTION = {Op.MINIMUM: 1, Op.ARGMIN: 1, Op.MAXIMUM: -1, Op.ARGMAX: -1}
RIPPLING = ("sin", "cos", "tan", "floor", "ceil")
DISTANCES = [mpq(1, 1000), mpq(1, 9), mpq(3, 7), mpq(9, 10), mpq(7, 3), mpq(11), mpq(90), mpq(5000)]
GRID = sorted([*DISTANCES, *(-x for x in DISTANCES)])
FINE_GRID = sorted({*GRID, *(side * mpq(9, 8) ** k for k in range(-20, 46) for side in (1, -1))})
HORIZON = [side * x**power for x in TINY for side in (1, -1) for power in (1, -1)]
REACH = 10**6  # of the walk beyond the last landmark
NUDGES = (mpq(1), mpq(1, 16), mpq(1, 1024), mpq(1, 10**9))


@dataclass
class _Search:
    """Always for a minimum: the height is the body, negated for a maximum."""

    scope: Scope
    term: Term
    walled: bool = False  # the height is infinite in places, which hide where it is not

    def height(self, x: Value) -> Number | None:
        """None outside the domain."""
        variable, _, domain = self.term.args
        inner = self.scope.bind(variable, x)
        membership = inside(inner, domain)
        if membership is Truth.NO:
            return None
        if membership is not Truth.YES:
            raise Unsure("the edge of a domain is not known exactly")
        try:
            return self._height_in(inner)
        except Undefined as error:
            if isinstance(error, Diverges) and error.term is self.term:
                raise
            self.walled |= isinstance(error, Diverges)
            return None

    def _height_in(self, inner: Scope) -> Number:
        body, direction = self.term.args[1], DIRECTION[self.term.op]
        try:
            return inner.value(body) * direction
        except Diverges as divergence:
            if divergence.term is body and divergence.sign != direction:
                raise self._unbounded() from None
            raise

    def dips(self) -> list[tuple[Number, Value]]:
        """Heights and places among which the least is. A place is None if it is not alone."""
        variable, _, domain = self.term.args
        if bounds_of(self.scope, variable, domain).whole:
            cases, complete = instances(self.scope, variable, domain)
            if not complete:
                raise Unsure("an extremum over infinitely many integers")
            places = [case.value(variable) for case in cases]
            return [(h, x) for x in places if (h := self.height(x)) is not None]
        with suppress(NotPolynomial):
            return [self._bottom_of_quadratic() if domain is TRUE else self._corner_of_box()]
        if self.scope.sizes(variable) != (1, 1):
            raise Unsure("an extremum in several variables")
        if any(_ripples(part, variable) for part in subterms(self.term)):
            raise Unsure("an extremum of a periodic function")
        self.scope.resort_to_estimates()
        dips = list(self._scan())
        if self.walled:
            raise Unsure("an extremum could not be located")
        return dips

    def _unbounded(self) -> Undefined:
        if self.term.op in (Op.ARGMIN, Op.ARGMAX):
            return Undefined("an extremum is not attained")
        return Diverges(self.term, -DIRECTION[self.term.op])

    def _bottom_of_quadratic(self) -> tuple[Number, Value]:
        variable = self.term.args[0]
        inner, level = with_indeterminates(self.scope, variable)
        height = self._height_in(inner)
        slopes = statements.quadratic_form(height, level)[:-1]
        factors = matrices.factor_semidefinite([row[:-1] for row in slopes])
        solution = factors and matrices.solve_near(slopes, [ZERO] * len(slopes))
        if not factors or not solution:
            raise self._unbounded()
        if not solution[1]:  # a slope that is too slight to tell may still lead down for ever
            self.scope.point.doubt()
        place = self.scope.shaped(variable, solution[0])
        return self.height(place), place if all(map(sign, factors[1])) else None

    def _corner_of_box(self) -> tuple[Number, Value]:
        variable, _, domain = self.term.args
        inner, level = with_indeterminates(self.scope, variable)
        box, height = _box(inner, level, domain), self._height_in(inner)
        if degree(height, level) > 1:
            raise NotPolynomial("not affine")
        terms = monomials(height, level)
        least, corner = terms.get((), ZERO), []
        for k, (low, high) in enumerate(box):
            side = sign(slope := terms.get((k,), ZERO))
            corner.append(low if side > 0 else high if side else None)
            if type(corner[-1]) is float:
                raise self._unbounded()
            least = least + (slope * corner[-1] if side else ZERO)
        return least, None if None in corner else self.scope.shaped(variable, corner)

    def _scan(self) -> Iterator[tuple[Number, Value]]:
        """Walks along a grid and past every landmark, and looks into each valley on the way."""
        fine = self.scope.point.recipe.fine
        grid = FINE_GRID if fine else GRID
        marks = landmarks(self.scope, self._look, GRID, (FINE_GRID + HORIZON) * fine)
        exactly = {rational_near(x): x for x in marks}
        edges = [x + side * NEAR * (1 + abs(x)) for x in exactly for side in (1, -1)]
        places = {x: x for x in (*grid, *between(marks))} | exactly
        heights: dict[Number, Number | None] = {}
        for x in sorted({*places, *edges, 2 * min(places) - REACH, 2 * max(places) + REACH}):
            with suppress(OverflowResultError):
                heights[x] = self.height(places.get(x, x))
        if any(isinstance(x, Formal) for x in (*marks, *heights.values())):
            raise NotPolynomial("an extremum that varies")
        yield from ((h, places[x]) for x, h in heights.items() if x in places and h is not None)
        walk = [-inf, *heights, inf]
        for a, x, b in zip(walk, walk[1:], walk[2:]):
            if x in exactly or (height := heights[x]) is None:
                continue
            is_low = is_valley(heights.get(a), height, heights.get(b))
            if not is_low or not bulk([slope := self._slope(x)]):
                continue
            ahead, behind = (a, b) if sign(slope) > 0 else (b, a)
            if type(ahead) is float:
                self._check_bounded(x, height, heights.get(behind))
            if type(ahead) is float or ahead in exactly:
                there = heights.get(ahead)
                if there is None or compare(there, "<=", height) < Truth.LIKELY:
                    yield self._followed(x, ahead, height) if fine else height, inf
            elif estimate(self._slope(ahead) * slope) > 0:
                raise Unsure("an extremum could not be located")  # it turns twice on the way
            else:
                bottom = root_between(self._slope, x, ahead)
                yield self.height(bottom), bottom

    def _look(self, x: Number) -> None:
        for part in self.term.args[:0:-1]:
            self.scope.bind(self.term.args[0], x).value(part)

    def _check_bounded(self, x: Number, height: Number, before: Number | None) -> None:
        """At an end of the walk, where the height still falls."""
        if before is not None and estimate(before - height) > REACH / 1000:
            # x log x overtakes xy only at e^y. What overflows first is taken to keep its course.
            with suppress(OverflowResultError):
                beyond = self.height(x * FAR[-1])
                if beyond is None or compare(beyond, "<", height) is not Truth.YES:
                    raise Unsure("an extremum lies too far out")
            raise self._unbounded()

    def _followed(self, x: Number, end: Number, height: Number) -> Number:
        """The height much closer to an end that it falls toward. A logarithm never settles."""
        places = (x * far if type(end) is float else end + (x - end) / far for far in FAR)
        try:
            near, nearer = map(self.height, places)
            if near is None or nearer is None or sign(nearer - height) >= 0:
                return height
        except ArithmeticError:
            return height
        if estimate(near - nearer) > estimate(height - near) / 4:
            raise Unsure("an extremum lies too far out")
        return nearer

    def _slope(self, x: Number) -> Number:
        level = Level()
        for side in (1, -1):
            if (height := self.height(beside(x, side, 3, level))) is not None:
                return coefficient(height, level, 1) * side
        raise Unsure("an extremum could not be located")


def _ripples(part: Term, variable: Term) -> bool:
    """A scan cannot see all the dips of a wave, or of a test for whole numbers."""
    if part.op is Op.IS:
        return part.data in ("integer", "natural") and variable in part.free
    return part.op is Op.FUNCTION and part.data in RIPPLING


def _box(scope: Scope, level: Level, domain: Term) -> list[list[Number]]:
    """The ends of each entry's range, if the domain is a closed box with room inside."""
    box = [[-inf, inf] for _ in level.names]
    for inner, statement in parts(scope, domain):
        if statement.op is not Op.RELATION or statement.data not in ("<=", ">="):
            raise NotPolynomial("not a box")
        small, large = statement.args[:: 1 if statement.data == "<=" else -1]
        if small.op is Op.NORM and small.data == "inf":
            bound = inner.value(large)
            gaps = [bound + side * x for x in inner.entries(small.args[0]) for side in (1, -1)]
        else:
            gaps = [b - a for a, b in zip(inner.entries(small), inner.entries(large))]
        for gap in gaps:
            terms = dict(monomials(gap, level))
            offset = terms.pop((), ZERO)
            if list(map(len, terms)) != [1]:
                raise NotPolynomial("not a box")
            (((k,), slope),) = terms.items()
            above, end = sign(slope) < 0, -offset / slope
            if compare(end, "<" if above else ">", box[k][above]) is Truth.YES:
                box[k][above] = end
    if any(compare(low, "<", high) is not Truth.YES for low, high in box):
        raise NotPolynomial("not a box")
    return box


@rule(*DIRECTION)
def _extremum(scope: Scope, term: Term) -> Value:
    dips = _Search(scope, term).dips()
    if not dips:
        raise Undefined("an extremum over nothing")
    least = FUNCTIONS["min"](*[height for height, _ in dips])
    best = [place for height, place in dips if compare(height, "=", least) >= Truth.LIKELY]
    if any(type(place) is float for place in best):
        raise Unsure("an extremum does not seem to be attained")
    if term.op in (Op.MINIMUM, Op.MAXIMUM):
        return least * DIRECTION[term.op]
    if any(x is None or related(x, "=", best[0]) < Truth.LIKELY for x in best):
        raise Undefined("an extremum is attained in more than one place")
    return as_value(term, max(best, key=lambda place: type(place) is Ball))


def _beyond_values(scope: Scope, relation: Term) -> Truth | None:
    """Judges a claim about an extremum that has no value here, by looking for a rival point."""
    if relation.args[0].op not in DIRECTION and relation.args[1].op not in DIRECTION:
        return None
    try:
        left, right = map(scope.extended, relation.args)
        return _unless_missed(scope, relation, related(left, relation.data, right))
    except ArithmeticError:
        found = _rival(scope, relation)
    if found is None:
        return Truth.LIKELY
    scope.point.rivals[relation] = found
    return Truth.NO


statements.SPECIAL_RELATIONS.append(_beyond_values)


def _unless_missed(scope: Scope, relation: Term, found: Truth) -> Truth:
    """A scan can miss a dip, so the place it found has to be as good as the claimed one."""
    for term, other in (relation.args, relation.args[::-1]):
        if found is Truth.NO and scope.point.estimated and term.op in (Op.ARGMIN, Op.ARGMAX):
            best, claimed = (_Search(scope, term).height(scope.value(x)) for x in (term, other))
            if None not in (best, claimed) and compare(claimed, "<", best) is Truth.YES:
                raise Unsure("an extremum could not be located")
    return found


def _rival(scope: Scope, relation: Term) -> tuple[Term, Value] | None:
    """The extremum, and a value of its variable which shows that the relation fails."""
    on_left = relation.args[0].op in DIRECTION
    term, claimed = relation.args[not on_left], scope.value(relation.args[on_left])
    search, (variable, _, domain) = _Search(scope, term), term.args
    places = [case.value(variable) for case in instances(scope, variable, domain)[0]]
    if term.op in (Op.MINIMUM, Op.MAXIMUM):
        # A point bounds a minimum from above, and so can only refute that it is large.
        large = ">" if on_left == (term.op is Op.MINIMUM) else "<"
        attained = False
        for x in places:
            if (height := search.height(x)) is not None:
                bound = claimed * DIRECTION[term.op]
                lower = compare(height, "<", bound) is Truth.YES
                if lower and relation.data in ("=", large, large + "="):
                    return term, x
                attained |= compare(height, "<=", bound) >= Truth.LIKELY
        if attained and relation.data in ("=", "<=", ">="):
            return None
        raise Unsure("an extremum could not be located")
    if relation.data != "=":
        raise Unsure("an extremum could not be located")
    least = search.height(claimed)
    if least is None:
        if inside(scope.bind(variable, claimed), domain) is Truth.NO and places:
            return term, claimed
        raise Undefined("the objective is undefined at the claimed point")
    for x in (*_neighbours(scope, relation.args[on_left]), *places):
        with suppress(ArithmeticError):
            height = search.height(x)
            as_good = height is not None and compare(height, "<=", least) is Truth.YES
            if as_good and related(x, "!=", claimed) is Truth.YES:
                return term, x
    return None


def _neighbours(scope: Scope, centre: Term) -> Iterator[Value]:
    numbers = scope.entries(centre)
    for size, side, k in product(NUDGES, (1, -1), range(len(numbers))):
        moved = [*numbers[:k], numbers[k] + side * size, *numbers[k + 1 :]]
        yield as_value(centre, scope.shaped(centre, moved))
