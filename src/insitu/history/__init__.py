"""Keeps runs in a store, and holds each new run against those before it.

series: which runs are alike, and their order. tracked: what may be kept of a check. layout, writing and reading:
the store. changes: bounds against history. differences: one run beside the last. keeper: all that, for one run.
"""
