"""From an outline and the records of its derivations to numbered blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

from symreg.render import blocks, renaming, wording
from symreg.render.blocks import Block, Directives, Equation, Handout, Heading, Table
from symreg.render.directives import RESET, Context, checkable
from symreg.render.outline import Outline, Section
from symreg.render.prose import paragraphs, with_names
from symreg.script.figure import Figure, Landmark, Panel
from symreg.script.record import Pitfall, Prose, Record, Result, Step
from symreg.show import declarations, latex, renamed
from symreg.terms import Term
from symreg.terms.names import python_name
from symreg.terms.walk import conjuncts


def handout(outline: Outline, records: Mapping[Path, Record], slides: bool = False) -> Handout:
    used = [records[script] for script in outline.scripts]
    renaming.check(outline, records)
    writer = _Writer(outline.title)
    for section in outline.sections:
        writer.section(section, [records[script] for script in section.scripts], slides)
    present = {step.status for record in used for step in record.steps}
    return Handout(
        title=outline.title or used[0].title,
        author=outline.author,
        date=outline.date,
        blocks=tuple(writer.blocks),
        summary=wording.sentence(wording.tally(used)) if used else "",
        legend=tuple(entry for entry in wording.LEGEND.items() if entry[0] in present),
        failures=tuple(writer.failures),
    )


def slug(name: str) -> str:
    """A name that is safe in a link, a LaTeX label and a file name."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-") or "notes"


class _Writer:
    def __init__(self, title: str) -> None:
        self.title, self.lecture = title, title != ""
        self.blocks: list[Block] = []
        self.failures: list[Heading] = []
        self.anchors: set[str] = set()
        self.results: dict[tuple[str, Term], Equation] = {}  # by derivation and statement
        self.sections = 0
        self.parts, self.equations, self.figures = count(1), count(1), count(1)
        # Of the derivation being written:
        self.names: Mapping[str, str] = {}
        self.steps: dict[int, Equation] = {}
        self.context = Context()

    def section(self, section: Section, records: list[Record], slides: bool) -> None:
        if section.title:
            self.sections += 1
            self.parts, self.equations = count(1), count(1)
            anchor = self.anchor(f"section-{self.sections}")
            self.blocks.append(Heading(1, str(self.sections), section.title, anchor))
            self.title = section.title
        elif self.steps and (section.prose or section.points or section.table):
            self.blocks.append(blocks.Resumption(self.title))
        self.steps = {}
        self.blocks += [RESET] * self.lecture
        if slides and section.points:
            self.blocks.append(blocks.Bullets(section.points))
        else:
            self.blocks += paragraphs(section.prose)
        self.blocks += filter(None, [section.table])
        self.names = section.symbols
        for record in records:
            self.derivation(record)

    def derivation(self, record: Record) -> None:
        self.steps, anchor = {}, self.anchor(record.name)
        level = self.lecture + bool(self.sections)
        heading = Heading(level, self.numbered(self.parts), self.prose(record.title), anchor)
        self.blocks += [heading] * self.lecture
        self.failures += [heading] * (not record.ok)
        self.context = Context()
        self.blocks.append(RESET)
        self.blocks += self.paragraphs(record.introduction)
        if record.notation:
            self.blocks.append(self.table("Notation", "notation", _notation(record)))
        for section in record.sections:
            if section.title:
                self.blocks.append(Heading(level + 1, "", self.prose(section.title), ""))
                self.context = Context()
            for item in section.items:
                match item:
                    case Prose():
                        self.blocks += self.paragraphs(item.text)
                    case Step():
                        self.step(item, anchor)
                    case Result():
                        self.result(item, record)
                    case Pitfall():
                        self.pitfall(item)
                    case Figure():
                        self.figure(item)
        if record.checks:
            failed = tuple(k for k, check in enumerate(record.checks) if not check.passed)
            table = self.table(_checks_caption(record), "checks", _checks(record))
            folded = heading if self.lecture and not failed else None
            self.blocks.append(replace(table, failed=failed, folded_under=folded))

    def step(self, step: Step, prefix: str) -> None:
        earlier = self.results.get((step.source, step.statement))
        self.steps[step.number] = equation = Equation(
            number=self.numbered(self.equations),
            anchor=f"{prefix}-{step.number}",
            reason=self.prose(step.reason and wording.sentence(step.reason)),
            latex=renamed(wording.formula(step), self.names),
            provisos=self.prose(wording.provisos(step)),
            status=step.status,
            label=step.role if step.status == "given" else step.status,
            evidence=self.prose(wording.evidence(step)),
            uses=(*filter(None, [earlier]), *(self.steps[number] for number in step.rests_on)),
            checkable=checkable(step),
        )
        if equation.checkable:
            lines = (line.partition(" ") for line in self.context.before(step))
            told = (word + gap + renamed(rest, self.names) for word, gap, rest in lines)
            self.blocks.append(Directives(tuple(told)))
        self.blocks.append(equation)

    def result(self, result: Result, record: Record) -> None:
        equation, formula = self.steps[result.step], renamed(wording.formula(result), self.names)
        links = len(list(conjuncts(record.steps[result.step - 1].statement)))
        holds_step = self.blocks[-1] is equation and (formula == equation.latex or links <= 2)
        if holds_step:
            self.blocks.pop()
        self.results[record.name, result.statement] = equation
        outcome = blocks.Outcome(
            title=self.prose(result.title),
            equation=equation,
            holds_step=holds_step,
            latex=formula,
            status=result.status,
            standing=wording.standing(result, record.steps[result.step - 1]),
            conditions=self.prose(wording.stated(result.conditions)),
            given=tuple(self.steps[number] for number in result.given),
            meaning=self.paragraphs(result.meaning),
        )
        self.blocks.append(outcome)

    def pitfall(self, pitfall: Pitfall) -> None:
        trap = blocks.Trap(
            title=self.prose(pitfall.title),
            latex=renamed(wording.formula(pitfall), self.names),
            refuted=pitfall.passed,
            finding=self.prose(wording.finding(pitfall)),
            explanation=self.paragraphs(pitfall.explanation),
        )
        self.blocks.append(trap)

    def figure(self, figure: Figure) -> None:
        caption, alt = self.prose(figure.caption), self.prose(figure.alt)
        panels = tuple(map(self.panel, figure.panels))
        self.blocks.append(blocks.Picture(next(self.figures), caption, alt, panels))

    def panel(self, panel: Panel) -> Panel:
        marks = [
            replace(mark, text=self.prose(mark.text))
            if isinstance(mark, Landmark)
            else replace(mark, label=self.prose(mark.label))
            for mark in panel.marks
        ]
        x, y, title = map(self.prose, (panel.x_label, panel.y_label, panel.title))
        return replace(panel, x_label=x, y_label=y, title=title, marks=marks)

    def table(self, caption: str, role: str, lines: Iterable[tuple[str, ...]]) -> Table:
        header, *rows = (tuple(map(self.prose, line)) for line in lines)
        return Table(self.prose(caption), header, tuple(rows), role)

    def prose(self, text: str) -> str:
        return with_names(text, self.names)

    def paragraphs(self, text: str) -> tuple[Block, ...]:
        return tuple(paragraphs(self.prose(text)))

    def numbered(self, counter: Iterator[int]) -> str:
        return f"{self.sections}." * bool(self.sections) + str(next(counter))

    def anchor(self, name: str) -> str:
        """A derivation may appear twice in one lecture."""
        candidates = (slug(name) + "-again" * k for k in count())
        anchor = next(candidate for candidate in candidates if candidate not in self.anchors)
        self.anchors.add(anchor)
        return anchor


def _notation(record: Record) -> Iterator[tuple[str, ...]]:
    yield "Symbol", "Meaning"
    for entry in record.notation:
        symbol = entry.symbol
        shown = latex(symbol) if symbol.is_scalar else declarations([symbol])[0]
        yield f"${shown}$", entry.meaning


def _checks(record: Record) -> Iterator[tuple[str, ...]]:
    yield "Check", "Formula", "Solver", "Error", "Tolerance", "Outcome"
    for check in record.checks:
        values = (_figures(value, 6) for value in (check.symbolic, check.numeric))
        margins = (_figures(value, 2) for value in (check.error, check.tolerance))
        yield check.name, *values, *margins, "passed" if check.passed else "FAILED"


def _checks_caption(record: Record) -> str:
    known = {python_name(name): name for name in renaming.names_in(record)}
    settings = [
        f"${known[key]} = {_figures(value, 7)[1:]}"
        if key in known
        else wording.numbers({key: value})
        for key, value in record.settings.items()
    ]
    numbers = ", ".join([*settings, f"seed {record.seed}"])
    values = f". Computed: {wording.numbers(record.values)}" if record.values else ""
    return f"{wording.passed([record])} against an independent solver ({numbers}){values}"


def _figures(value: float, digits: int) -> str:
    numeral = re.sub(r"e\+?(-?)0*(\d+)", r"{\\cdot}10^{\1\2}", f"{value:.{digits}g}")
    return "undefined" if numeral == "nan" else "$" + numeral.replace("inf", r"\infty") + "$"
