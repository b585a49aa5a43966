"""The Parquet types that other engines can read, and folders of an earlier layout."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import cardspeak
from export.exporting import add, query
from support import phh

# Each has been read with Spark 4.0, which refuses a whole file for one column of TIME.
PORTABLE = {pa.string(), pa.int64(), pa.bool_(), pa.date32(), pa.decimal128(38, 8)}


def test_every_column_has_a_type_that_spark_reads(cases, out):
    cases.export(out)
    types = {each for file in out.glob("*/*.parquet") for each in pq.read_schema(file).types}
    assert {each.value_type if pa.types.is_list(each) else each for each in types} == PORTABLE


def set_layout(out, layout):
    notes = out / ".cardspeak-export" / "notes.json"
    notes.write_text(json.dumps(json.loads(notes.read_text()) | {"layout": layout}))


def test_the_tables_of_an_earlier_layout_are_written_again_once(store, tmp_path, out):
    add(store, tmp_path, phh("p3 f", "p1 f", time="20:15:30"))
    store.export(out)
    store.export(out, "phh")
    file = out / "hands" / "part-000001.parquet"
    query(out, f"COPY (SELECT * REPLACE (time::TIME AS time) FROM '{file}') TO '{file}'")
    set_layout(out, 1)

    assert store.export(out, "phh").rewritten == 0
    assert [store.export(out).rewritten for _ in range(2)] == [1, 0]
    assert query(out, "SELECT time FROM 'hands/*.parquet'") == [("20:15:30",)]


def test_a_later_layout_is_refused(store, out):
    store.export(out)
    set_layout(out, 99)
    with pytest.raises(cardspeak.CardspeakError, match="another release"):
        store.export(out)
