"""A suite file with a common slip is refused in words that name it."""

import pytest

import insitu


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.yml", "```yaml\nname: s\n```\n", "s.yml:1: remove the ```"),
        ("s.yml", "columns:\n\tx: [unique]\n", "s.yml:2: a tab indents"),
        ("s.yml", "name:\xa0s\nkey: id\n", "no-break space"),
        ("s.json", '{"checks": [\n  "unique",\n]}', "comma before"),
        ("s.json", "// ours\n{}", "s.json:1: JSON allows no comments"),
        ("s.json", "", "empty"),
    ],
)
def test_a_slip_is_named(write, name, text, message):
    with pytest.raises(insitu.SuiteError, match=message):
        insitu.load_suite(write(text, name))
