"""A folder of results: Parquet records, and a manifest that says what made them.

While a sweep runs, its records go to small files in `unfinished/`. At its end all of them are
written to `records.parquet`, and only then are the small ones removed. Each file appears whole or
not at all, and the manifest is never behind the records, so the folder is sound at every moment.
"""
