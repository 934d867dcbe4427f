"""`discsemi_finder` and its four parts: candidates, a detector, a labeller, and a decision between findings."""
