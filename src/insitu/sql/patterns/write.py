"""Writes a parsed pattern in one flavour."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from insitu.model import CheckError, Unsupported
from insitu.sql.patterns import characters
from insitu.sql.patterns.characters import LAST, Ranges, complement, merge_ranges, posix_class
from insitu.sql.patterns.flavours import Flavour
from insitu.sql.patterns.read import op, parse, walk

MAX_SIZE = 20_000  # characters to match, with every {n} written out

_JOINED_LENGTH = 500
_WORD = "[0-9A-Z_a-z]"
_CATEGORIES = {
    op.CATEGORY_DIGIT: posix_class("digit"),
    op.CATEGORY_SPACE: posix_class("space"),
    op.CATEGORY_WORD: posix_class("word"),
    op.CATEGORY_NOT_DIGIT: complement(posix_class("digit")),
    op.CATEGORY_NOT_SPACE: complement(posix_class("space")),
    op.CATEGORY_NOT_WORD: complement(posix_class("word")),
}
_STARTS, _ENDS = (op.AT_BEGINNING, op.AT_BEGINNING_STRING), (op.AT_END, op.AT_END_STRING)
_QUANTIFIERS = {(0, None): "*", (1, None): "+", (0, 1): "?", (1, 1): ""}


@lru_cache(maxsize=1024)
def translate(pattern: str, flavour: Flavour) -> str:
    """The pattern that finds a match in exactly the same texts on an engine of this flavour."""
    quoted = f"'{pattern}'" if len(pattern) <= 200 and pattern.isprintable() else repr(pattern[:200])
    try:
        return _PatternWriter(parse(pattern), flavour).pattern()
    except Unsupported as error:
        raise Unsupported(f"the pattern {quoted} is unsupported on this engine: {error}") from None
    except (re.error, ValueError, OverflowError) as error:
        raise CheckError(f"bad pattern {quoted}: {getattr(error, 'msg', error)}") from None


def any_of(patterns: Iterable[str], flavour: Flavour) -> list[str]:
    """Translates patterns of which any may match into as few as is safe, since each costs a pass over the text."""
    joined: list[str] = []
    for written in (translate(pattern, flavour) for pattern in patterns):
        numbered = re.search(r"\\[1-9]", written)  # groups before it would change what a backreference means
        if joined and not numbered and len(joined[-1]) + len(written) < _JOINED_LENGTH:
            joined[-1] += f"|{written}"
        else:
            joined.append(written)
    return joined


@lru_cache(maxsize=1024)
def matches_everything(pattern: str) -> bool:
    """Whether a valid pattern can match no characters at the start of any text, or at its end."""
    return any(_always_matches_empty_at(parse(pattern), anchors) for anchors in (_STARTS, _ENDS))


def _always_matches_empty_at(tree: Any, anchors: tuple[Any, ...]) -> bool:
    def node_can(code: Any, value: Any) -> bool:
        if code is op.BRANCH:
            return any(_always_matches_empty_at(branch, anchors) for branch in value[1])
        if code in (op.MAX_REPEAT, op.MIN_REPEAT, op.SUBPATTERN):
            return (code is not op.SUBPATTERN and value[0] == 0) or _always_matches_empty_at(value[-1], anchors)
        return code is op.AT and value in anchors

    return all(node_can(code, value) for code, value in tree)


class _Piece(NamedTuple):
    text: str
    atom: bool = False  # a quantifier can follow it as it is
    size: int = 0
    repeats: int = 1  # the largest product of nested {n} in it
    choice: bool = False  # it has a | outside any group


class _PatternWriter:
    def __init__(self, tree: Any, flavour: Flavour) -> None:
        self.tree = tree
        self.flavour = flavour
        self.nodes = list(walk(tree))
        self.referenced = sorted({value for code, value in self.nodes if code is op.GROUPREF})

    def pattern(self) -> str:
        if self.referenced:
            self._check_backreferences()
        whole = self._write_sequence(self.tree, self.tree.state.flags)
        if (op.AT, op.AT_NON_BOUNDARY) in self.nodes and not self.flavour.lookaround and not self.tree.getwidth()[0]:
            # An engine that searches byte by byte would find \B inside a character.
            return f"^{self.flavour.any_character}*({whole.text})"
        return whole.text or "^"

    def _check_backreferences(self) -> None:
        """Engines agree only about a plain group that matches exactly once."""
        if not self.flavour.backreferences:
            raise Unsupported("it has a backreference")
        plain = {
            value[0]
            for code, value in self.tree
            if code is op.SUBPATTERN
            and not any(inner in (op.AT, op.ASSERT, op.ASSERT_NOT, op.GROUPREF) for inner, _ in walk(value[-1]))
        }
        if len(self.referenced) > 9 or not plain.issuperset(self.referenced):
            raise Unsupported("it refers back to a group that is nested, optional, repeated or anchored")

    def _write_group(self, piece: _Piece) -> _Piece:
        opening = "(?:" if self.referenced else "("
        return piece._replace(text=f"{opening}{piece.text})", atom=True, choice=False) if piece.text else piece

    def _write_sequence(self, tree: Any, flags: int) -> _Piece:
        pieces = [piece for code, value in tree if (piece := self._write_node(code, value, flags)).text]
        if len(pieces) == 1:
            return pieces[0]
        return _join_pieces("", [self._write_group(piece) if piece.choice else piece for piece in pieces])

    def _write_node(self, code: Any, value: Any, flags: int) -> _Piece:
        if code in (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN):
            return _Piece(
                characters.write_character_set(matched_characters(code, value, flags), self.flavour), atom=True, size=1
            )
        if code is op.AT:
            return _Piece(self._write_anchor(value, flags))
        if code is op.BRANCH:
            branches = [self._write_sequence(branch, flags) for branch in value[1]]
            choice = _join_pieces("|", [branch for branch in branches if branch.text])._replace(choice=True)
            return choice if all(branch.text for branch in branches) else self._write_repeat(choice, 0, 1)
        if code is op.SUBPATTERN:
            number, added, removed, tree = value
            inner = self._write_sequence(tree, (flags | added) & ~removed)
            if number in self.referenced:
                return inner._replace(text=f"({inner.text})", atom=True, choice=False)
            return inner
        if code in (op.MAX_REPEAT, op.MIN_REPEAT):  # greed decides which match is found, not whether one is
            low, high, tree = value
            return self._write_repeat(self._write_sequence(tree, flags), low, None if high is op.MAXREPEAT else high)
        if code in (op.ASSERT, op.ASSERT_NOT):
            return self._write_lookaround(*value, negated=code is op.ASSERT_NOT, flags=flags)
        if code is op.FAILURE:
            return _Piece(characters.write_character_set((), self.flavour), atom=True, size=1)
        if code is op.GROUPREF:
            if flags & re.IGNORECASE:
                raise Unsupported("it has a caseless backreference")
            return _Piece(rf"(?:\{self.referenced.index(value) + 1})", atom=True, size=1)
        raise Unsupported("it has a conditional, an atomic group or a possessive quantifier")

    def _write_anchor(self, where: Any, flags: int) -> str:
        if where in (op.AT_BOUNDARY, op.AT_NON_BOUNDARY):
            if not self.flavour.lookaround:
                return r"\b" if where is op.AT_BOUNDARY else r"\B"
            after_word, after_other = "!=" if where is op.AT_BOUNDARY else "=!"
            return f"(?:(?<={_WORD})(?{after_word}{_WORD})|(?<!{_WORD})(?{after_other}{_WORD}))"
        if flags & re.MULTILINE and where in (op.AT_BEGINNING, op.AT_END):
            if not self.flavour.line_anchors:
                raise Unsupported("it anchors at each line")
            return self.flavour.line_anchors[where is op.AT_END]
        return "^" if where in _STARTS else self.flavour.end

    def _write_lookaround(self, direction: int, tree: Any, *, negated: bool, flags: int) -> _Piece:
        if not self.flavour.lookaround:
            raise Unsupported("it looks ahead or behind")
        if any(code is op.GROUPREF for code, _ in walk(tree)):
            raise Unsupported("it has a backreference in a lookaround")
        if direction < 0 and tree.getwidth()[1] > MAX_SIZE:
            raise ValueError("a lookbehind must have a bounded width")
        inner = self._write_sequence(tree, flags)
        text = f"(?{'<' if direction < 0 else ''}{'!' if negated else '='}{inner.text})"
        return _Piece(text, size=inner.size, repeats=inner.repeats)

    def _write_repeat(self, piece: _Piece, low: int, high: int | None) -> _Piece:
        if not piece.text or high == 0:
            return _Piece("")
        times = max(high or low, 1)
        size = _within_limit(max(piece.size, 1) * times)
        atom = piece.text if piece.atom else self._write_group(piece).text
        step = self.flavour.max_repeat // piece.repeats
        parts = []
        while (high or low) > step:  # more than the engine counts at once
            parts.append(atom + _write_quantifier(min(low, step), step))
            low, high = max(low - step, 0), high and high - step
        parts.append(atom + _write_quantifier(low, high))
        return _Piece("".join(parts), size=size, repeats=piece.repeats * min(times, step))


def _write_quantifier(low: int, high: int | None) -> str:
    return _QUANTIFIERS.get((low, high), f"{{{low}}}" if low == high else f"{{{low},{high or ''}}}")


def _join_pieces(separator: str, pieces: list[_Piece]) -> _Piece:
    return _Piece(
        separator.join(piece.text for piece in pieces),
        size=_within_limit(sum(piece.size for piece in pieces)),
        repeats=max((piece.repeats for piece in pieces), default=1),
    )


def _within_limit(size: int) -> int:
    if size > MAX_SIZE:
        raise ValueError(f"with its repeats written out it is longer than {MAX_SIZE:,} characters")
    return size


def matched_characters(code: Any, value: Any, flags: int) -> Ranges:
    """The characters that one node matches."""
    if code is op.ANY:
        return ((0, LAST),) if flags & re.DOTALL else complement(((10, 10),))
    members = value if code is op.IN else [(op.LITERAL, value)]
    listed = merge_ranges(
        (member, member) if kind is op.LITERAL else member for kind, member in members if kind in (op.LITERAL, op.RANGE)
    )
    if flags & re.IGNORECASE:
        listed = characters.in_any_case(listed)
    ranges = merge_ranges(
        [*listed, *(span for kind, name in members if kind is op.CATEGORY for span in _CATEGORIES[name])]
    )
    return complement(ranges) if code is op.NOT_LITERAL or members[0][0] is op.NEGATE else ranges
