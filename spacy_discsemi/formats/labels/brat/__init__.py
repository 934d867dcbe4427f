"""brat's standoff format: an `.ann` file that points into the `.txt` file of the same name.

A relation's arrow runs from the dependent (Arg1) to the head (Arg2), and an event is a finding. What brat has no field
for is JSON in a note.
"""

from .reading import read
from .writing import CONFIG, write

__all__ = ["CONFIG", "read", "write"]
