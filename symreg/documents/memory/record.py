"""What a chain leaves for later ones. It is held back so that no chain leans on itself."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from symreg.documents.memory.context import Context
from symreg.documents.text import cues
from symreg.documents.text.links import DERIVATIVE, EQUALS, Link, Passage
from symreg.read import Head, names, parse


@dataclass
class ChainRecord:
    passage: Passage
    context: Context
    definition: Link | None = None
    supposed: list[Link] = field(default_factory=list)
    slip: Link | None = None  # the first link that is refuted

    def close(self, is_definition: bool) -> None:
        """`is_definition` says that its first link only defines, and solves nothing."""
        context, passage, links = self.context, self.passage, self.passage.links
        for link in self.supposed:
            context.suppose(link, in_passing=passage.is_passing)
        equations = list(takewhile(lambda link: link.sign in EQUALS and not link.unread, links))
        if equations and not self.slip and DERIVATIVE.search(links[0].left.text):
            last = equations[-1]
            context.gradient = last.between(last.right, parse("0")) if last.right.names else None
        if passage.starts_in_display and not passage.is_aside:
            end = links[-1].right
            is_whole = all(link.sign == "=" for link in links) and not (end.error or end.empty)
            ends = links[-1].between(links[0].left, end)
            context.last_chain = ends if is_whole and not self.slip else None
            if self.definition and is_definition:
                context.objective = context.last_chain
        if self.definition and (head := self.definition.left.head):
            self._define(self.definition, head, equations)

    def _define(self, first: Link, head: Head, equations: list[Link]) -> None:
        """Define the chain's subject by its first readable side, unless that is only a value."""
        context, passage = self.context, self.passage
        forms = [link.between(equations[0].left, link.right).exponentiated for link in equations]
        forms = [form for form in forms if self._has_parameters(form, head)]
        readable = (form for form in forms[:-1] if context.can_read(form.right))
        form = next(readable, forms[-1] if forms else None)
        is_stated = passage.starts_in_display and cues.STATING.search(passage.lead)
        is_case = passage.is_one_case and not (passage.is_aside or is_stated or head.arguments)
        is_case |= head.symbol.is_index_letter and first.right.parsed.is_index_letter
        is_alias = passage.is_passing and first.right.head and len(equations) == 1
        if self.slip:
            context.lose(head, f"its definition has the slip of line {self.slip.place.line}")
        elif (first.gives_value or is_case or is_alias) and r"\begin" not in first.right.text:
            supposed, old = [first], context.ledger.definition(head)
            if old and (passage.is_supposed or passage.is_one_case):
                # After s = a + b, "suppose s = 1" constrains a and b.
                supposed.append(first.between(old.link.right, equations[0].right))
            context.ledger.undefine(head)
            briefly = passage.is_one_case or is_case
            context.suppose(*supposed, briefly=briefly, in_passing=passage.is_passing)
        elif form:
            context.define(replace(form, place=first.place), head, passage.is_one_case)
        else:
            context.lose(head, f"line {first.place.line} defines it by other symbols")

    def _has_parameters(self, definition: Link, head: Head) -> bool:
        used = {names.folded(name) for name in self.context.reach(definition.right)}
        return head.kind != "function" or any(names.folded(p) in used for p in head.parameters)
