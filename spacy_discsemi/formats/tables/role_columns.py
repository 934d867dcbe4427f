"""Telling which columns of a table hold roles, and which of those is the head."""

from collections.abc import Sequence

from ...analysis.rows import FINDING_COLUMNS, PREFIX, SPANS, column_name
from ...doc.roles import SCHEME_HEADS, SCHEME_ROLES
from ...layout.quotations import Quotable
from .columns import column_names
from .labels import tidy

SAMPLE = 50  # cells of a column that show whether it quotes the context

_CONTEXTS = ("text", "context", "sentence", "passage")
_NOTES = ("note", "notes", "comment", "comments")
_OURS = {*map(column_name, FINDING_COLUMNS), "id", "head"}


class RoleColumns:
    """Columns go by their names in one spelling. `roles` is empty unless the table is one of findings."""

    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]], label: str) -> None:
        self.names, self.label = column_names(header), label
        self.titles = dict(zip(self.names, map(tidy, header), strict=True))
        self._rows = [dict(zip(self.names, cells, strict=False)) for cells in rows]
        self._with_offsets = [name for name in self.names if name and column_name(name + SPANS) in self.names]
        self.is_written = bool(self._with_offsets)  # by the package, and not typed
        self.context = "context" if self.is_written else next(filter(self._filled, _CONTEXTS), "")
        roles = [] if label not in self.names else self._written_roles() if self.is_written else self._typed_roles()
        self.roles = {name: self._role_name(name) for name in roles}

    @property
    def others(self) -> list[str]:
        """The filled columns that say nothing of a finding."""
        offsets = (column_name(name + SPANS) for name in self._with_offsets)
        read = {*self.roles, *offsets, *_OURS, self.context, self.label} - {"section", "page"}
        return [name for name in self.titles if name and name not in read and self._filled(name)]

    @property
    def doubtful(self) -> list[str]:
        """The other columns that the user may have meant for roles."""
        others = [name for name in self.others if name not in (*_NOTES, *_OURS)]
        return list(filter(self._quotes_context, others)) if self.is_written else others

    @property
    def head(self) -> str:
        """For the rows that name none: a bundled scheme's head, or else the first role that every finding has."""
        for scheme, roles in SCHEME_ROLES.items():
            if SCHEME_HEADS[scheme] in self.roles and len(self.roles.keys() & roles) > 1:
                return SCHEME_HEADS[scheme]
        return max(self.roles, key=lambda name: len(self._filled(name)))

    def _role_name(self, name: str) -> str:
        return self.titles[name].removeprefix(PREFIX) if name in self._with_offsets else self.titles[name].lower()

    def _written_roles(self) -> list[str]:
        """Those with offsets, and those that a person has added before the context."""
        before_context = self.names[: self.names.index("context")] if "context" in self.names else []
        added = [name for name in self._candidates() if name in before_context and self._quotes_context(name)]
        return [name for name in self.titles if name in self._with_offsets or name in added]

    def _typed_roles(self) -> list[str]:
        """Those that quote the context. Without a context, those of a bundled scheme."""
        candidates = [] if "arg1" in self.names else self._candidates()
        if not self.context:
            roles = max(([name for name in candidates if name in known] for known in SCHEME_ROLES.values()), key=len)
        else:
            roles = list(filter(self._quotes_context, candidates))
        is_metadata = self.context == "text" and any(self._filled(name) for name in candidates if name not in roles)
        is_enough = len(roles) > 1 or self.context == "context"
        return roles if is_enough and not is_metadata else []

    def _candidates(self) -> list[str]:
        taken = {*_OURS, *_NOTES, self.context, self.label, ""}
        makers = {row["source"].strip().lower() for row in self._filled("source")}
        if makers - {"model", "person"} and self._quotes_context("source"):
            taken.remove("source")
        return [name for name in self.titles if name not in taken]

    def _filled(self, name: str) -> list[dict[str, str]]:
        return [row for row in self._rows if row.get(name, "").strip()]

    def _quotes_context(self, name: str) -> bool:
        """Whether half of its first cells do. An empty column counts if a bundled scheme has such a role."""
        rows = self._filled(name)[:SAMPLE]
        if not rows:
            return any(name in roles for roles in SCHEME_ROLES.values())
        return 2 * sum(bool(Quotable(row.get(self.context, "")).find(row[name])) for row in rows) >= len(rows)
