from .common import console


def plugins() -> None:
    """List the installed formats, strategies, feature blocks, auxiliary problems and samplers, by package."""
    from ..plugins import HOOKS, offers
    from ..views import printable

    found: dict[str, dict[str, list[str]]] = {}
    for hook, kind in HOOKS.items():
        for package, name, _ in offers(hook):
            found.setdefault(package, {}).setdefault(kind, []).append(name or "(no extension)")
    screen = console()
    for package, kinds in found.items():
        screen.print(printable(package), style="bold")
        for kind, names in kinds.items():
            screen.print(printable(f"  {kind}: {', '.join(names)}"))
