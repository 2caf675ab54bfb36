"""Keeps runs in a store, and compares each new run with those before it. `recorder` does all of that for one run."""
