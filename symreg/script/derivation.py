"""The object that a script writes its derivation on. It records lines and judges none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar

from symreg.errors import InputError, ShapeError, refuse_unknown
from symreg.prove.theorems import THEOREMS
from symreg.script import guards, proposals
from symreg.script.draft import Conclusion, Draft, Fact, Line, Trap, stated_by
from symreg.script.expression import Expr, Operand, Statement, expr, several, statement
from symreg.script.notation import Family, Function, equal, let, shape_of
from symreg.script.places import caller
from symreg.script.record import Heading, Pitfall, Record, Role
from symreg.script.run import run
from symreg.script.settings import as_number
from symreg.script.support import foreseen, transfer
from symreg.script.text import prose, symbol_name
from symreg.script.trial import CrossCheck, Drawing, Trial
from symreg.terms import Op, Shape, Term, build
from symreg.terms.claim import expander
from symreg.terms.names import name_of, names, python_name
from symreg.terms.walk import conjuncts, contains, subterms, symbols
from symreg.verdict.judge import Verdict
from symreg.verdict.status import Status

Using = Fact | Sequence[Fact]
_Function = TypeVar("_Function", bound=Callable[[Trial], Any])


class Derivation:
    """Assumptions, steps and results, in the order in which a reader meets them."""

    def __init__(self, title: str = "", introduction: str = "") -> None:
        self.draft = Draft(prose(title), prose(introduction))
        self._context: tuple[Line, ...] = ()
        self._sizes: dict[Term, None] = {}

    def run(
        self, settings: Mapping[str, Any] | None = None, seed: int = 0, *, figures: bool = False
    ) -> Record:
        """Judge every step and pitfall, and run the cross-checks."""
        return run(self.draft, settings or {}, seed, figures)

    def _repr_html_(self) -> str:
        return self.run()._repr_html_()

    # Symbols. A name is LaTeX, or a plain word such as "alpha"; a meaning lists it as notation.

    def scalar(self, name: str, meaning: str = "") -> Expr:
        return self.matrix(name, 1, 1, meaning)

    def scalars(self, names: str) -> list[Expr]:
        """Several scalars, such as sizes and indices: `m, n = d.scalars("m n")`."""
        return [self.scalar(name) for name in names.replace(",", " ").split()]

    def vector(self, name: str, rows: Operand, meaning: str = "") -> Expr:
        return self.matrix(name, rows, 1, meaning)

    def matrix(self, name: str, rows: Operand, columns: Operand, meaning: str = "") -> Expr:
        symbol = build.symbol(symbol_name(name), *self._shape(rows, columns))
        self._explain(symbol, meaning)
        return Expr(symbol)

    def function(
        self, name: str, meaning: str = "", *, rows: Operand = 1, columns: Operand = 1
    ) -> Function:
        self._explain(build.symbol(symbol_name(name)), meaning)
        return Function(symbol_name(name), self._shape(rows, columns))

    def family(
        self,
        name: str,
        meaning: str = "",
        *,
        rows: Operand = 1,
        columns: Operand = 1,
        index: str = "ijkl",
    ) -> Family:
        """`name` has a # for each index, as in "w^{(#)}"; the notation shows `index` for them."""
        family = Family(symbol_name(name), self._shape(rows, columns))
        indices = tuple(Expr(build.symbol(letter)) for letter in index[: name.count("#")])
        self._explain(family[indices].term, meaning)
        return family

    def _shape(self, rows: Operand, columns: Operand) -> Shape:
        shape = shape_of(rows, columns)
        self._sizes.update(dict.fromkeys(symbols(*shape)))
        return shape

    def _explain(self, symbol: Term, meaning: str) -> None:
        # Without a meaning it still holds its place, for one that `use` brings.
        self.draft.notation[symbol] = prose(meaning) or self.draft.notation.get(symbol, "")

    # Prose and scope.

    def say(self, text: str) -> None:
        self.draft.entries.append(prose(text))

    def section(self, title: str) -> AbstractContextManager[None]:
        """Start a section. Used in `with`, its assumptions and definitions end with the block."""
        self.draft.entries.append(Heading(prose(title)))
        return self._scope()

    def suppose(self, *assumptions: Operand) -> AbstractContextManager[None]:
        """Take one case: each step in the block states these assumptions as its own."""
        case = _joined(*assumptions)
        return self._scope(self._line(Role.ASSUMPTION, case, "", hypothesis=True, supposed=True))

    @contextmanager
    def _scope(self, *lines: Line) -> Iterator[None]:
        before = self._context
        self._context += lines
        try:
            yield
        finally:
            self._context = before

    # What is given.

    def assume(
        self, assumption: Operand | Sequence[Operand], reason: str = "", *, theorem: str = ""
    ) -> Fact:
        """One statement, or a list of them, that holds from here on, perhaps by a `theorem`."""
        if isinstance(reason, Statement):
            raise InputError("several assumptions go in a list: assume([first, second], reason)")
        role = Role.THEOREM if theorem else Role.ASSUMPTION
        line = self._line(role, _joined(assumption), reason, hypothesis=True, source=prose(theorem))
        return self._add(line)

    def define(self, head: Operand, body: Operand, reason: str = "") -> Fact:
        """Let a symbol, `f(x)` or `w[t]` stand for `body`."""
        return self._add(self._line(Role.DEFINITION, let(head, body), reason, hypothesis=True))

    def example(self, head: Operand, body: Operand) -> None:
        """A case in which the assumptions on `head` hold, where random draws would find none.

        Only the search for counterexamples uses it. Proofs stay general.
        """
        definition = let(head, body).term
        if not (line := self._fixing(definition.args[0])):
            raise InputError(f"no assumption in force mentions {head}")
        line.examples.append(definition)

    def _fixing(self, unknown: Term) -> Line | None:
        """The latest assumption on the unknown, which from now on counts as being about it."""
        for line in reversed(self._context):
            if line.role is not Role.DEFINITION and name_of(unknown) in names(line.statement):
                line.fixes.add(name_of(unknown))
                return line
        return None

    def cite(self, theorem: str, *arguments: Operand, reason: str = "", using: Using = ()) -> Fact:
        """Apply a named theorem. Its premises are judged, and its conclusion is given."""
        refuse_unknown(theorem, THEOREMS, "theorem")
        row, terms = THEOREMS[theorem], [expr(argument).term for argument in arguments]
        if len(terms) != (wanted := len(signature(row.state).parameters)):
            raise InputError(f"{theorem} takes {wanted} arguments, not {len(terms)}")
        premises, conclusion = proposals.stated(row, terms, expander(self._in_force()))
        split = len(terms) - row.witnesses
        exists = bool(row.witnesses)  # what is said of new symbols stays in force
        line = self._line(Role.THEOREM, Statement(conclusion), reason, using, hypothesis=exists)
        line.source, line.premises, line.witnesses = theorem, premises, tuple(terms[split:])
        guards.refuse_old_witnesses(line, terms[:split])
        return self._add_theorem(line, using)

    def _add_theorem(self, line: Line, using: Using = ()) -> Fact:
        article = "" if "'s " in line.source else "the "
        line.using += self._premises(line.premises, f"we may cite {article}{line.source}", using)
        return self._add(line)

    def use(
        self,
        derivation: str | Path | Derivation,
        key: str,
        reason: str = "",
        *,
        at: Mapping[Operand, Operand] | None = None,
        carry: bool = True,
        using: Using = (),
    ) -> Fact:
        """Take over a result of another derivation, with the status that it has there.

        Its definitions and assumptions become this derivation's. An assumption that `at` changes
        is proved here instead, and so is every assumption with `carry=False`.
        """
        from symreg.script.load import load

        other = load(derivation, beside=Path(caller().file).parent).draft
        result = Fact(other.result(key).line).at(at or {})
        facts = foreseen(result.line)
        unchanged = transfer(result, facts, (), facts).facts
        for source in dict.fromkeys(result.line.in_force[fact] for fact in unchanged):
            if carry or source.role is not Role.ASSUMPTION:
                self._carry(source, unchanged, prove=not carry)
        line = self._line(Role.EARLIER, result, reason, result, source=other.name)
        lemma = transfer(result, facts, (), line.in_force)
        as_stated = lemma.statement is result.line.statement
        line.statement = other.result(key).term if as_stated else lemma.statement
        line.using += self._premises(lemma.premises, "an earlier result applies", using)
        mentioned = {part.data for part in subterms(line.statement, *unchanged)}
        mentioned -= {symbol.data for symbol, meaning in self.draft.notation.items() if meaning}
        self.draft.notation |= {s: m for s, m in other.notation.items() if s.data in mentioned}
        return self._add(line)

    def _carry(self, old: Line, facts: Sequence[Term], prove: bool) -> None:
        new = [f for f in conjuncts(old.statement) if f in facts and f not in self._in_force()]
        if not new:
            return
        line = self._line(old.role, Statement(build.all_of(*new)), old.reason, hypothesis=True)
        line.source, line.premises, line.witnesses = old.source, old.premises, old.witnesses
        line.examples, line.fixes = list(old.examples), set(old.fixes)
        citations = [(earlier.premises, earlier.witnesses) for earlier in self._context]
        if (line.premises, line.witnesses) not in citations:
            guards.refuse_old_witnesses(line)
        if prove:
            self._add_theorem(line)
        else:
            line.using = old.using  # a theorem still rests on the steps that met its premises
            self._add(line)

    def _premises(self, premises: Sequence[Term], purpose: str, using: Using) -> tuple[Fact, ...]:
        """The lines that establish these: hypotheses in force, and one step for the rest."""
        in_force, wanted = self._in_force(), list(conjuncts(*premises))
        for fact in [fact for fact in in_force if fact.op is Op.RELATION and fact.data == "<="]:
            in_force[build.relation(fact.args[1], ">=", fact.args[0])] = in_force[fact]
        assumed = dict.fromkeys(in_force[fact] for fact in wanted if fact in in_force)
        rest = [fact for fact in wanted if fact not in in_force]
        reason = f"Check this first, so that {purpose}."
        shown = [self.step(Statement(build.all_of(*rest)), reason, using)] if rest else []
        return (*map(Fact, assumed), *shown)

    # What is derived.

    def step(self, claim: Operand, reason: str, using: Using = ()) -> Fact:
        """A claim for the engine to prove, from the assumptions and the steps in `using`."""
        if contains(statement(claim).term, Op.DEFINE):
            raise InputError("a definition is not a step: write define(head, body)")
        return self._add(self._line(Role.DEDUCTION, statement(claim), reason, using))

    def then(self, earlier: Fact, form: Operand, reason: str, using: Using = ()) -> Fact:
        """Go on from `earlier`: its left side also equals `form`."""
        lines = _listed([earlier, *several(using)])
        return self.step(equal(earlier.lhs, form), reason, lines)

    def work_out(
        self, expression: Operand, reason: str, using: Using = (), *, tidy: Operand = None
    ) -> Fact:
        """Carry out the derivatives, limits, integrals, sums and expectations in an expression."""
        answer = self.worked_out(expression, using)
        return self.step(proposals.tidied(expression, answer, tidy), reason, using)

    def solve(
        self, equation: Fact, unknown: Expr, reason: str, using: Using = (), *, tidy: Operand = None
    ) -> Fact:
        """Solve an established equation that is linear in `unknown`."""
        solved = proposals.tidied(unknown, self.solution(equation, unknown), tidy)
        self._fixing(expr(unknown).term)
        return self.step(solved, reason, [equation, *several(using)])

    def worked_out(self, expression: Operand, using: Using = ()) -> Expr:
        """What `work_out` would propose, without making a step of it."""
        lemmas = [fact.term for fact in _listed(using)]
        return Expr.of(lambda t: proposals.worked_out(t, self._in_force(), lemmas), expression)

    def solution(self, equation: Operand, unknown: Operand) -> Expr:
        """What `solve` would propose, without making a step of it."""
        solve = partial(proposals.solution, in_force=self._in_force())
        return Expr.joining(solve, statement(equation), expr(unknown))

    def result(self, key: str, fact: Fact, title: str = "", meaning: str = "") -> Conclusion:
        """Present a step as a result, which other derivations and cross-checks know by `key`."""
        if not isinstance(fact, Fact) or fact.values or fact.general:
            raise InputError("write result(key, step, title, meaning), with a step that was added")
        if fact.line not in self.draft.lines:
            raise InputError("that step belongs to another derivation: take it over with use()")
        if prose(key) in self.draft.results:
            raise InputError(f"there is a result {key!r} already")
        title = prose(title) or key.replace("_", " ").capitalize()
        self.draft.entries.append(conclusion := Conclusion(fact.line, key, title, prose(meaning)))
        return conclusion

    def pitfall(
        self,
        title: str,
        claim: Operand | Callable[[], Operand],
        explanation: str,
        *,
        on: Sequence[Operand] = (),
        printed: str = "",
    ) -> None:
        """A wrong statement, which the engine must refute, perhaps `on` a concrete instance.

        If its shapes do not fit, give it as a `lambda`, and its LaTeX as `printed`.
        """
        title, explanation = prose(title), prose(explanation)
        try:
            wrong = claim() if callable(claim) else claim
        except ShapeError as error:
            if not printed:
                raise InputError(f"{error}; give the pitfall's LaTeX as printed=") from None
            misfit = Verdict(Status.REFUTED, None, reason=str(error).partition(": ")[0])
            self.draft.entries.append(Pitfall(title, printed, explanation, misfit, caller()))
            return
        with self.suppose(on):
            line = self._line(Role.DEDUCTION, statement(wrong), title)
        self.draft.entries.append(Trap(line, explanation))

    # Numbers.

    def settings(
        self, defaults: Mapping[Operand, float], subject_to: Sequence[Operand] = ()
    ) -> None:
        """Numbers that `--set` can change, within the assumptions in force and `subject_to`."""
        for symbol, value in defaults.items():
            key = symbol if isinstance(symbol, str) else python_name(expr(symbol).term.data)
            self.draft.defaults[key] = value if isinstance(value, float) else as_number(key, value)
        self.draft.limits += [*self._in_force(), *conjuncts(_joined(subject_to).term)]

    def check(self, *results: Conclusion) -> Callable[[_Function], _Function]:
        """Decorates a function that compares these results with a solver, on its `Trial`."""
        if not all(isinstance(result, Conclusion) for result in results):
            raise InputError("write @check(result), with what result() returned")

        def register(function: _Function) -> _Function:
            self.draft.checks.append(CrossCheck(function, caller(), tuple(r.key for r in results)))
            return function

        return register

    def figure(self, caption: str, alt: str) -> Callable[[_Function], _Function]:
        """Decorates a function from a `Trial` to a `Panel` or a list of them."""

        def register(function: _Function) -> _Function:
            self.draft.entries.append(Drawing(function, caller(), prose(caption), prose(alt)))
            return function

        return register

    def _in_force(self) -> dict[Term, Line]:
        return stated_by(self._context)

    def _line(
        self, role: Role, claim: Statement, reason: str, using: Using = (), **more: Any
    ) -> Line:
        if declared := [Statement(fact) for fact in claim.facts if fact not in self._in_force()]:
            self.assume(declared, "As the SymPy symbols were declared.")
        setting = self._context, _listed(using), tuple(self._sizes)
        line = Line(role, claim.term, prose(reason), caller(), *setting, **more)
        guards.refuse_clashes(line)
        if role not in (Role.ASSUMPTION, Role.DEFINITION):
            guards.refuse_hidden_dependence(line.statement, self._in_force())
            guards.refuse_mean_of_constants(line.statement, self._in_force())
            guards.refuse_dropped_remainder(expander(line.definitions)(line.statement))
        return line

    def _add(self, line: Line) -> Fact:
        self.draft.entries.append(line)
        if line.hypothesis:
            self._context += (line,)
        return Fact(line)


def _listed(using: Using) -> tuple[Fact, ...]:
    for fact in several(using):
        if not isinstance(fact, Fact):
            raise InputError(f"expected earlier lines, as assume() or step() return them: {fact}")
    return several(using)


def _joined(*statements: Operand | Sequence[Operand]) -> Statement:
    parts = [statement(part) for group in statements for part in several(group)]
    return Statement.joining(build.all_of, *parts)
