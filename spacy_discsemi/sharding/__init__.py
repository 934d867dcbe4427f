"""Work on a corpus, cut into shards that run in this process, in several, or on a Dask cluster."""
