"""A JSON file's nested values, as a user's SQL means them. As JSON, null would be a value and `[]` of length 2."""

import re
from typing import TYPE_CHECKING

from sqlglot import exp

from insitu.model import CheckError, Kind, find_name
from insitu.sql.trees import Expr

if TYPE_CHECKING:
    from insitu.checks.scope import Scope

_OF_A_LIST = re.compile(r"len|length|unnest|explode|bracket|any|comprehension|(list|array)\w*", re.IGNORECASE)


def nested_value(node: exp.Column, scope: "Scope") -> Expr | None:
    """For a field such as `address.city`, or a column that is used as a list. None for all else."""
    names = [part.name for part in node.parts]
    if names[1:] and names[0].lower() == scope.relation.name.lower() and find_name(names[1], scope.columns):
        del names[0]
    if (outer := find_name(names[0], scope.columns)) is None or scope.columns[outer].kind is not Kind.JSON:
        return None
    user = node.parent
    while isinstance(user, exp.Paren):
        user = user.parent
    as_list = user is not None and _OF_A_LIST.fullmatch(user.name if isinstance(user, exp.Anonymous) else user.key)
    beside_a_cast = user is not None and any(isinstance(own, exp.Cast) for own in (user, *user.iter_expressions()))
    if not as_list and (len(names) == 1 or beside_a_cast):  # JSON converts itself, even to a date
        return None
    for reading in scope.relation.readings("/" + "/".join([outer, *names[1:]])):
        if as_list and reading.column.type == '"JSON"':
            raise CheckError(f"{'.'.join(names)} is not a list in every row")
        return reading.value
    return None
