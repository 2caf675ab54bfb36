"""One meaning for a regular expression, written out in each engine's own syntax.

A pattern is in Python's syntax and is searched for anywhere in the text. `\\d`, `\\w`, `\\s`, `\\b` and the POSIX
classes are ASCII, `.` is anything but a newline, and `$` is the very end. Classes and letter case are spelled
out, so that no collation or locale can change the answer.
"""

from insitu.sql.patterns.flavours import ARE, JAVA, POSIX, RE2, Flavour
from insitu.sql.patterns.write import any_of, matches_everything, translate

__all__ = ["ARE", "JAVA", "POSIX", "RE2", "Flavour", "any_of", "matches_everything", "translate"]
