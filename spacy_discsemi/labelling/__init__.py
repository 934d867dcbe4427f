"""`discsemi label`: a page on which passages are annotated, with a finder that learns as they are."""
