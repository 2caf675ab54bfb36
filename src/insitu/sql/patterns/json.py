"""JSON as Python's `json` reads it (so with NaN and Infinity), in patterns for engines whose parsers differ."""

_SPACE = r"[ \t\n\r]*"
STRING = r'"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9A-Fa-f]{4})*"'
WORD = r"-?(0|[1-9]\d*)(\.\d+)?([Ee][+-]?\d+)?|true|false|null|NaN|-?Infinity"
_KEY = f"{STRING}{_SPACE}:{_SPACE}"
_SCALAR = rf"({STRING}|{WORD}|\[{_SPACE}\]|\{{{_SPACE}\}}){_SPACE}"
_ITEM = rf"(\[{_SPACE}|\{{{_SPACE}{_KEY})*{_SCALAR}([\]}}]{_SPACE})*"

# All of the grammar but the pairing of brackets, which even a lenient parser checks.
WELL_SPELLED = f"^{_SPACE}{_ITEM}(,{_SPACE}({_KEY})?{_ITEM})*$"

# Valid, and with no array or object inside another.
FLAT = (
    rf"^{_SPACE}({_SCALAR}|\[{_SPACE}{_SCALAR}(,{_SPACE}{_SCALAR})*\]"
    rf"|\{{{_SPACE}{_KEY}{_SCALAR}(,{_SPACE}{_KEY}{_SCALAR})*\}}){_SPACE}$"
)

# For an engine with no parser. Once its strings are removed, well-spelled text is valid exactly when removing
# INNERMOST again and again leaves no punctuation.
INNERMOST = r"\[[^\[\]{}:]*\]|\{([^\[\]{}:,]*:[^\[\]{}:,]*(,[^\[\]{}:,]*:[^\[\]{}:,]*)*|\s*)\}"
PUNCTUATION = r"[\[\]{}:,]"
