"""Ways to show an analysis to a reader."""
