"""Finds where a failed check's rows concentrate.

One scan draws a sample of failing and of passing rows. `search` finds the conditions that tell them apart, among the
`dimensions` that may be shown. A second scan counts those conditions exactly. `moves` does the same for a failed
`change`, with the latest partition and those before it.
"""
