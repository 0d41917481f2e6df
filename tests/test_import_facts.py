"""Facts from JSON Lines and CSV, as people and spreadsheets save them."""

from datetime import UTC, datetime

import pytest
from helpers import texts

from engrain import EngrainError


@pytest.fixture
def load(engine, tmp_path):
    def load(content, into=engine, **options):
        (tmp_path / "facts").write_bytes(content.encode() if isinstance(content, str) else content)
        return into.import_file(tmp_path / "facts", **options)

    return load


CSV = 'text,key,at\n"Café, at 8",hours,2020-03-14\nNo tips,,2020-03-01\n'
ROWS = (
    '{"text": "Café, at 8", "key": "hours", "at": "2020-03-14"}',
    '{"text": "No tips", "key": null, "at": "2020-03-01"}',
)
SAVED = {
    "JSON Lines": "\n".join(ROWS),
    "a list": "[\n" + ",\n".join(ROWS) + "\n]",
    "a wrapped list": '{\n"count" : 2,\n"facts": [\n' + ",\n".join(ROWS) + "\n]\n}",
    "fenced JSON": "```json\n" + "\n".join(ROWS) + "\n```\n",
    "fenced CSV": f"```csv\n{CSV}```\n",
    "Excel": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Excel": CSV.encode("cp1252"),
    "tabs": "text\tkey\tat\nCafé, at 8\thours\t43904\nNo tips\t\t43891\n".encode("utf-16"),
    "German": "sep=;\nText;Key;Date\nCafé, at 8;hours;14.03.2020\nNo tips;;01.03.2020\n",
    "American": 'Fact, Key, Created At\n"Café, at 8", hours, 3/14/20\nNo tips, , 3/1/20\n',
    "a title": f"Our facts,,\n,,\n{CSV},,\n",
    "two files joined": CSV.replace("\nNo", "\ntext,key,at\nNo"),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_holds_the_same_facts(engine, load, form):
    first = load(SAVED[form])
    assert (first.format, first.added, first.skipped) == ("facts", 2, {})
    assert [(fact.text, fact.key, str(fact.at.date())) for fact in engine.memories()] == [
        ("Café, at 8", "hours", "2020-03-14"),
        ("No tips", None, "2020-03-01"),
    ]
    assert (load(CSV).known, engine.frontier) == (2, 2)


def test_every_field_is_read_and_other_columns_are_named(engine, load):
    done = load(
        "text,kind,authority,scope,audience,constraint,source,expires,owner\n"
        "No tips,Environment,90.0,draft,ops; dev,YES,wiki,2999-01-01,Noor\n"
    )
    fact = engine.get("m1")
    assert (fact.kind, fact.authority, fact.scope) == ("environment", 90, "draft")
    assert (fact.audience, fact.constraint, fact.source) == (("dev", "ops"), True, "wiki")
    assert (fact.expires.year, done.skipped) == (2999, {"column owner": 1})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text\nTea, not coffee\n", ["Tea, not coffee"]),
        ("text,\nTea,\n", ["Tea"]),
        ('text\n"Tea\n  with ""milk"""\n', ['Tea\n  with "milk"']),
        ('["Tea", "Milk"]', ["Tea", "Milk"]),
        ('{"text": "Tea", "tags": [{"text": "drinks"}]}', ["Tea"]),
        ("text,key\n", []),
        ("[]", []),
    ],
)
def test_what_counts_as_the_text(engine, load, content, expected):
    load(content)
    assert texts(engine.memories()) == expected


@pytest.mark.parametrize(
    "spelling",
    [
        "2020-03-01T09:30",
        "2020-03-01T10:30+01:00",
        "2020-03-01 09:30:00Z",
        "1 March 2020 9:30 AM",
        "Sun Mar 01 2020 10:30:00 GMT+0100 (Central European Standard Time)",
        "2020-03-01 04:30 UTC-5",
        "01/03/2020 09:30",
        "202003010930",
        "1583055000",
        "1583055000000",
        "43891.395833333",
    ],
)
def test_spellings_of_a_time(engine, load, spelling):
    load(f"text,at\nTea,{spelling}\n", date_order="dmy")
    assert engine.get("m1").at == datetime(2020, 3, 1, 9, 30, tzinfo=UTC)


def test_rows_name_each_other_by_the_files_own_ids(engine, load):
    engine.ingest_fact("Lunch is at noon")
    load("id,text,supersedes,depends_on\nm1,Vat is 19%,,\nm2,It costs 119,,m1\nm3,Vat is 20%,m1,\n")
    statuses = [fact.status for fact in engine.memories(past=True)]
    assert statuses == ["current", "superseded", "withheld", "current"]


def test_a_value_that_comes_back_is_current_and_a_second_import_undoes_nothing(engine, load):
    content = "text,key\nTea,drink\nMilk,drink\nTea,drink\n"
    load(content)
    assert texts(engine.memories()) == ["Tea"]
    engine.ingest_fact("Water", key="drink")
    assert (load(content).added, texts(engine.memories())) == (0, ["Water"])


def test_a_forgotten_fact_is_not_brought_back(engine, load):
    engine.ingest_fact("Tea")
    load("id,text,supersedes\na,Tea,\nb,Milk,\n")
    engine.forget(everything=True)
    done = load("id,text,supersedes\na,Tea,\nb,Milk,\nc,Water,b\n")
    assert (done.added, done.known, texts(engine.memories())) == (1, 2, ["Water"])


def test_secrets_are_redacted(engine, load):
    assert load("text\nThe card is 4111 1111 1111 1111\n").redacted == 1
    assert "4111" not in engine.get("m1").text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"key": "b"}\n', "line 3: it has no text"),
        ('{"text": "a"}\n{"text": "b\n{"text": "c"}\n', "line 2: this is not valid JSON"),
        ('{"text": "a"}\n{"text": "b", "expire": "2030-01-01"}', "line 2: .* Is it 'expires'"),
        ('{"text": "a"}\n{"text": ["b"]}', "line 2: text must be text"),
        ('[\n{"text": "a"},\n7\n]', "line 3: expected an object"),
        ('{"facts": [\n{"text": "a"},\n{"text": ""}\n]}', "line 3: it has no text"),
        ('{"facts": [\n{"text": "a"},\n{"text" "b"}\n]}', "line 1: .* at line 3, column 9"),
        ('Title\n\ntext,kind\n"a\nb",fact\nc,rumour\n', "line 6: kind must be one of"),
        ("```\ntext,key\na,k\nb, c,k\n```", "line 4: it has more cells"),
        ('text,key\na,k\n"b,k\nc,k\n', "line 3: unexpected end of data"),
        ("text,text\na,b\n", "line 1: the header names a column twice"),
        ("text,at\na,2020-03-01\nb,01/02/2020\n", "line 3: .* date_order"),
        ("text,at\na,2020-03-01\nb,soon\n", "line 3: at is not a date"),
        ("text,constraint\na,no\nb,maybe\n", "line 3: constraint must be true or false"),
        ("id,text,supersedes\n1,a,\n2,b,3\n3,c,\n", "line 3: .* no earlier row"),
        ("note,type\nTea,fact\nMilk,fact\n", "line 1: expected .* a column named text"),
        ("\n", "line 1: the file is empty"),
    ],
)
def test_a_bad_row_is_named_by_line_and_nothing_is_imported(engine, load, content, message):
    with pytest.raises(EngrainError, match=f"facts, {message}.* Nothing was imported"):
        load(content)
    assert (engine.frontier, engine.retrieve("a")) == (0, [])


def test_a_restricted_view_imports_nothing_above_its_authority(engine, load):
    with pytest.raises(EngrainError, match="line 3: "):
        load("text,authority\na,tool\nb,policy\n", into=engine.acting_as("agent"))
    assert engine.frontier == 0


def test_a_workbook_is_explained(load):
    with pytest.raises(EngrainError, match="Save it as CSV"):
        load(b"PK\3\4\0\0")
