"""Answers measures of a whole table from its partitions, measuring only those that changed since the last run.

partitioning: the columns that divide the table. survey: which partitions there are, and which changed. state: what is
stored between runs. merging: which measures can be merged. incremental: answers them. keys: does so for groupings.
audit: what a full run finds. Like `plan`, it sends no statement itself.
"""
