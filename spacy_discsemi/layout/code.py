"""Program text outside fences. Code gets no units, so only what is beyond doubt counts."""

import re
from collections.abc import Sequence

LONGEST = 280  # characters in a line of code

_STATEMENT = re.compile(
    r"^(?:\$ |>>> |#!|#include |#define )[a-z./<\"]"
    r"|^(?:from [\w.]+ import \w|import \w+(?:\.\w+)*(?: as \w+)?;?$|(?:def|function|fn|func) \w+\(|class \w+\(\S*:$)"
    r"|^(?:(?:var|let|const|int|export) [\w.]+|[a-z]\w*[_.\[][\w.\[\]\"']+) ?[-+*:]?= ?\S+$"
    r"|^(?:return |await |[\w.\[\]]+ = )?[a-z_][\w.]*[a-z]\((?!(?:\w|[ivx]+|\d+|i?es|ren)\)).*\);?$"
    r"|^[})\]]+[;,]?$|[)=] ?\{$|^\"[\w-]+\": \S+$|^(?:if|for|while|elif) .*(?:[=!]=|[a-z]{3}\([a-z_]{2}).*:$"
    r"|^(?:else|try):$|^return \S+(?: [-+*/] \S+)+$|^(?:SELECT|INSERT INTO|UPDATE) .*[*=_]"
    r"|^(?:SELECT|FROM|WHERE|(?:GROUP|ORDER) BY|(?:LEFT |INNER )?JOIN|CREATE TABLE|DELETE FROM) [a-z].*[^.?!]$"
    r"|^(?:sudo )?(?:apt|apt-get|brew|cd|chmod|conda|cp|curl|docker|git|mkdir|mv|npm|pip3?|python3?|rm|ssh|tar|wget) "
    r"(?:install |clone |(?:\S+ )?(?:--?[a-zA-Z]|\S*/|\w+\.\w))(?!.*\w[.?!]$)"
)
_BEYOND_DOUBT = re.compile(
    r"\w_\w|[=!]=|\(\)|\([\"']|\s--?[a-zA-Z]|://|[{}]|^>>> |^#|^def |^from \S+ import | install "
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'|(?:#|//) .*")
_PROSE = re.compile(r"(?:(?<!\S)[^\W\d_]+,? ){4}[^\W\d_]+(?![\w(]|\.\w)|\w \w*[^\W\d_]{2}[.?!]$")


def is_code(lines: Sequence[str]) -> bool:
    """Whether most lines are statements or commands, none is prose, and a lone one has a sure sign of code."""
    statements = sum(len(line) < LONGEST and bool(_STATEMENT.search(line)) for line in lines)
    if 2 * statements <= len(lines) or (statements == 1 and not _BEYOND_DOUBT.search(lines[0])):
        return False
    return not any(len(line) >= LONGEST or _PROSE.search(_QUOTED.sub("", line)) for line in lines)
