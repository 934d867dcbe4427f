"""`discsemi autolabel`: a language model labels passages by quoting them."""
