"""What a Doc holds: units, pairs and relations, and what follows from them."""

from . import extensions  # noqa: F401  (registers the attributes under `doc._`)
