"""ODCS 3 contracts."""

import pytest
from imported import create_tables, results, write_files

import insitu

HEAD = "apiVersion: v3.1.0\nkind: DataContract\nid: shop\n"


def odcs(folder, text, head=HEAD):
    return write_files(folder, {"shop.odcs.yaml": head + text}) / "shop.odcs.yaml"


def outcomes(found):
    """The failures of each check that failed, and the status of each that has no answer."""
    return {
        name: result.metrics.get("failure_count", result.n_failed) if result.status == "failed" else result.status
        for name, result in found.items()
        if not result.success
    }


def test_the_schema_keys_and_relationships(db, tmp_path):
    create_tables(db)
    text = """
schema:
  - name: things
    id: things_id
    physicalName: items
    relationships:
      - {id: pair, from: [things.label, things.id], to: [things.label, things.n]}
    properties:
      - {name: id, logicalType: integer, physicalType: int, required: true, unique: true}
      - name: label
        physicalName: code
        logicalType: string
        primaryKey: true
        unique: true
        enum: [{value: a}, {value: b}]
        relationships: [{id: parent, to: schema/parents_id/properties/code_id}]
      - name: n
        logicalType: number
        primaryKey: true
        logicalTypeOptions: {minimum: 2, exclusiveMaximum: 7, multipleOf: 3, format: u8}
      - {name: x, logicalType: string, physicalType: date}
      - {name: day, logicalType: date, logicalTypeOptions: {maximum: 2030-01-01, format: yyyy-MM-dd}}
      - {name: note, logicalTypeOptions: {minLength: 1, maxLength: 3, pattern: '^\\S*$', minItems: 1}}
      - {name: gone, required: true}
  - {name: parents, id: parents_id, properties: [{name: code, id: code_id, logicalTypeOptions: {minLength: 0}}]}
"""
    assert outcomes(results(odcs(tmp_path, text), db)) == {
        "code.required": 2,
        "code.unique": 2,
        "code.enum": 1,
        "parent": 3,
        "n.required": 1,
        "n.minimum": 2,
        "n.exclusiveMaximum": 3,
        "n.multipleOf": 5,
        "x.logicalType": 1,
        "x.physicalType": 1,
        "day.maximum": 1,
        "day.format": "skipped",
        "note.minLength": 1,
        "note.maxLength": 1,
        "note.pattern": 1,
        "note.minItems": "unsupported",
        "gone.exists": 1,
        "gone.required": "skipped",
        "primaryKey": 1,
        "pair": 4,
    }


def test_quality_rules_and_latency(db, tmp_path):
    create_tables(db)
    text = """
slaProperties:
  - {property: latency, value: 4, unit: d, element: items.day}
  - {id: loose, property: latency, value: 1, unit: y, element: items.day}
  - {id: iso_late, property: freshness, value: P4DT12H, element: items.day}
  - {id: iso_in_time, property: freshness, value: P5DT12H, element: items.day}
  - {property: retention, value: 3, unit: y}
  - {property: maxLatency, value: 3, unit: y}
schema:
  - name: items
    quality:
      - {id: eight, metric: rowCount, mustBe: 8}
      - {id: bounds_are_out, metric: rowCount, mustBeBetween: [8, 9]}
      - {id: outside, metric: rowCount, mustNotBeBetween: [8, 9]}
      - {id: both, metric: rowCount, mustBeGreaterThan: 1, mustBeLessThan: 8}
      - {id: pairs, metric: duplicateValues, arguments: {properties: [code, flag]}, mustBe: 0}
      - {id: prose, type: text, description: Items are real.}
      - {id: other_tool, type: custom, engine: soda, implementation: anything}
    properties:
      - name: code
        quality:
          - {id: nulls, metric: nullValues, mustBe: 0, severity: warning}
          - {id: quarter, metric: nullValues, mustBeLessOrEqualTo: 25, unit: percent}
          - {id: under, metric: nullValues, mustBeLessThan: 25, unit: "%"}
          - {id: missing, metric: missingValues, arguments: {missingValues: [null, c]}, mustBe: 0}
          - {id: invalid, metric: invalidValues, arguments: {validValues: [c]}, mustBeLessThan: 5}
          - {id: pattern, metric: invalidValues, arguments: {pattern: "^[ab]$"}, mustBe: 0}
          - {id: repeats, metric: duplicateValues, mustBe: 0}
          - {id: sql, type: sql, query: "SELECT COUNT(*) FROM {object} WHERE {property} = 'a'", mustBe: 3}
          - {id: as_text, query: "SELECT LENGTH('{object}') + LENGTH('${property}')", mustBe: 9}
          - {id: truth, type: sql, query: "SELECT COUNT({property}) = 8 FROM {object}", mustBe: true}
"""
    found = results(odcs(tmp_path, text), db, now="2020-02-08")

    assert outcomes(found) == {
        "nulls": 2,
        "under": 2,
        "missing": 3,
        "invalid": 5,
        "pattern": 1,
        "repeats": 2,
        "truth": 1,
        "bounds_are_out": 1,
        "both": 1,
        "pairs": 1,
        "prose": "skipped",
        "other_tool": "unsupported",
        "sla.latency": 1,
        "iso_late": 1,
        "sla.retention": "skipped",
        "sla.maxLatency": "skipped",
    }
    assert (found["nulls"].severity, found["under"].severity) == ("warning", "error")
    assert found["both"].description == "the number of rows is > 1 and < 8"
    assert "COUNT(*) FROM items WHERE code" in found["sql"].description
    assert "prose" in found["prose"].diagnostics[0]


@pytest.mark.only_on("duckdb", reason="it is about reading the contract")
def test_version_3_0_and_the_servers_schema_and_nested_properties(db, tmp_path):
    db.sql("CREATE SCHEMA sales; CREATE TABLE sales.t AS SELECT n, {'city': nullif(n, 2)} AS home FROM range(3) r(n)")
    db.sql("INSERT INTO sales.t VALUES (NULL, NULL); CREATE TABLE sales.u AS SELECT 1 AS n")
    text = """
servers: [{server: prod, type: duckdb, schema: sales}]
schema:
  - name: t
    quality: [{query: 'SELECT count(*) FROM "{schema}"."{object}" JOIN {schema}.u USING (n)', mustBe: 1}]
    properties:
      - name: n
        logicalTypeOptions: {minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false}
        quality: [{rule: validValues, validValues: [0]}, {rule: duplicateCount, mustBeLessThan: 1}]
      - {name: home, logicalType: object, properties: [{name: city, required: true}]}
"""
    found = results(odcs(tmp_path, text, HEAD.replace("3.1.0", "3.0.2")), db)
    assert outcomes(found) == {"n.exclusiveMinimum": 1, "n.invalidValues": 2, "home.city.required": 1}


@pytest.mark.only_on("postgres", "duckdb", reason="they have a type for UUIDs")
def test_a_uuid_column_is_a_string(db, tmp_path):
    db.table("t", "id uuid", [(f"00000000-0000-0000-0000-00000000000{last}",) for last in "A1"] + [(None,)])
    options = "{format: uuid, minLength: 36, pattern: a$}"
    text = f"schema: [{{name: t, properties: [{{name: id, logicalType: string, logicalTypeOptions: {options}}}]}}]"
    assert outcomes(results(odcs(tmp_path, text), db)) == {"id.pattern": 1}


@pytest.mark.only_on("duckdb", reason="it is about reading the contract")
def test_a_contract_with_no_schema_loads_and_does_not_pass(db, tmp_path):
    assert outcomes(results(odcs(tmp_path, ""), db)) == {"schema": "unsupported"}


PROPERTY = "schema:\n  - name: t\n    properties:\n      - name: c\n        "


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD.replace("3.1.0", "2.2.2"), ":1: this release reads ODCS v3.0 to v3.2, not v2.2.2"),
        (HEAD.replace("3.1.0", "4.0.0"), ":1: .* not v4.0.0"),
        (HEAD + PROPERTY + "requierd: true", ":8: unknown key 'requierd'.*did you mean 'required'"),
        (HEAD + PROPERTY + "required: [1]", ":8: required: Expected `bool`"),
        (HEAD + PROPERTY + "logicalType: text", ":8: there is no logicalType 'text'"),
        (HEAD + PROPERTY + "quality:\n          - {metric: nullValues}", ":9: the rule needs an operator"),
        (HEAD + PROPERTY + "quality:\n          - {metric: nullValues, mustBee: 0}", ":9: .*did you mean 'mustBe'"),
        (HEAD + PROPERTY + "quality:\n          - {metrc: nullValues, mustBe: 0}", ":9: .*did you mean 'metric'"),
        (HEAD + PROPERTY + "quality:\n          - {metric: nullValues, mustBe: 1, unti: percent}", ":9: .*'unit'"),
        (HEAD + PROPERTY + "quality:\n          - {mustBe: 0}", ":9: a quality rule has a metric"),
        (HEAD + PROPERTY + "quality:\n          - {metric: nullValues, mustNotBeBetween: [5, 0]}", ":9: .*lower bound"),
        (HEAD + "schema: [{name: t, relationships: [{from: u.a, to: v.a}]}]", ":4: `from` names u, but"),
        (HEAD + "schema: [{name: t}]\nslaProperties: [{property: latancy, value: 1}]", ":5: .*mean 'latency'"),
        (HEAD + "slaPropertys: []", ":4: .*did you mean 'slaProperties'"),
        (HEAD + PROPERTY + "relationships: [{to: schema/u/properties/c}]", ":8: nothing .* has the id 'u'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(insitu.SuiteError, match=message):
        insitu.load_suite(odcs(tmp_path, text, head=""))
