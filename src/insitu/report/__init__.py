"""A run as GX results, JSON, terminal text, HTML, JUnit, Markdown or a DataFrame."""
