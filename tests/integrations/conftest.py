import pytest


@pytest.fixture(scope="session")
def lease():
    """A list that no small chunk holds, and sentences that repeat."""
    items = "".join(f"- return key number {i} to the office;\n" for i in range(8))
    return f"# Lease\n\nIf you move out, you must:\n\n{items}\n## Rent\n\n" + "The rent is due monthly. " * 20
