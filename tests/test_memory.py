"""Which memories are current, and how they are found."""

from datetime import UTC, date, datetime, timedelta, timezone
from itertools import permutations

import pytest
from helpers import WORDS, texts
from hypothesis import given, settings
from hypothesis import strategies as st

from engrain import Engine, EngrainError


def test_a_key_holds_one_value(engine):
    first = engine.ingest_fact("Kim works at Norvik", key="employer")
    second = engine.ingest_fact("Kim works at Altamar", key="employer")
    assert (second.status, second.replaced) == ("current", (first.id,))
    assert texts(engine.retrieve("Where does Kim work?")) == ["Kim works at Altamar"]


def test_a_question_in_the_old_words_finds_the_latest_successor(engine):
    old = engine.ingest_fact("The queue runs on RabbitMQ")
    middle = engine.ingest_fact("Jobs go through SQS", supersedes=[old.id])
    engine.ingest_fact("Work is sent by Kafka", supersedes=[middle.id])
    (hit,) = engine.retrieve("RabbitMQ queue")
    assert (hit.text, hit.why) == ("Work is sent by Kafka", f"replaces {old.id}")


WRITES = [("tool", 9), ("user", 2), ("user", 5), ("agent", 7)]


@pytest.mark.parametrize("order", list(permutations(WRITES)))
def test_authority_then_time_decides_in_any_order_of_arrival(engine, order):
    for authority, day in order:
        engine.ingest_fact(f"plan {authority} {day}", key="k", authority=authority, at=march(day))
    assert texts(engine.retrieve("plan")) == ["plan user 5"]
    assert texts(engine.retrieve("plan", now=march(3))) == ["plan user 2"]
    assert engine.retrieve("plan", now=march(1)) == []


def march(day):
    return date(2020, 3, day)


def test_a_write_says_what_became_of_it(engine):
    rule = engine.ingest_fact("cap 15", key="cap", authority="policy", at=march(5))
    results = [
        engine.ingest_fact("cap 15", key="cap", authority="agent", at=march(5)),
        engine.ingest_fact("cap 35", key="cap"),
        engine.ingest_fact("cap 36", supersedes=[rule.id]),
        engine.ingest_fact("cap 10", key="cap", authority="policy", at=march(1)),
        engine.ingest_fact("cap 20", key="cap", authority="policy", at="2999-01-01"),
        engine.ingest_fact("cap 50", at=march(1), expires=march(2)),
    ]
    assert [(result.status, result.lost_to) for result in results] == [
        ("restated", None),
        ("outranked", rule.id),
        ("outranked", rule.id),
        ("superseded", rule.id),
        ("scheduled", None),
        ("expired", None),
    ]
    assert texts(engine.retrieve("cap", 10)) == ["cap 15"]


def test_a_conclusion_is_withheld_once_its_premise_is_replaced(engine):
    seat = engine.ingest_fact("A seat costs $10", key="seat")
    forty = engine.ingest_fact("Forty come to $400", depends_on=[seat.id])
    total = engine.ingest_fact("The invoice total is $480", depends_on=[forty.id], key="invoice")
    assert texts(engine.retrieve("invoice"))[1:] == ["Forty come to $400", "A seat costs $10"]
    engine.ingest_fact("A seat costs $13", key="seat")
    text = engine.build_context("invoice total").text
    assert f"- {total.id} (invoice) is withheld" in text.partition("## Needs review")[2]
    assert "$13" in text
    assert not any(stale in text for stale in ("$10", "$400", "$480"))


def test_scopes_and_audiences_hide_memories(engine):
    engine.ingest_fact("price 30", key="price")
    engine.ingest_fact("price 55", key="price", scope="what-if")
    engine.ingest_fact("price floor 12", audience=["finance"])
    assert texts(engine.retrieve("price")) == ["price 30"]
    assert texts(engine.retrieve("price", scopes=["what-if"])) == ["price 55"]
    assert len(engine.retrieve("price", roles="finance")) == 2


def test_activation_reaches_the_turn_that_answers(engine):
    engine.ingest_turn("Which city is the offsite in?", speaker="user", at=march(1))
    engine.ingest_turn("Unrelated chatter", speaker="user", session="other", at=march(2))
    engine.ingest_turn("Thanks", speaker="user", at=march(4))
    engine.ingest_turn("Lisbon", speaker="assistant", at=march(3))  # arrives late, belongs second
    hits = engine.retrieve("offsite")
    assert texts(hits) == ["Which city is the offsite in?", "Lisbon", "Thanks"]
    assert hits[1].why == "follows m1"


def test_activation_follows_rare_terms_but_not_common_ones(engine):
    for n in range(10):
        engine.ingest_fact(f"The project has milestone number{n}")
    engine.ingest_fact("Ines leads project Zephyr")
    engine.ingest_fact("Zephyr runs on Kafka")
    hits = engine.retrieve("Ines")
    assert texts(hits) == ["Ines leads project Zephyr", "Zephyr runs on Kafka"]
    assert [hit.why for hit in hits] == ['matches "Ines"', "related to m11"]


SCRIPTS = [
    ("备份", "部署前先备份数据库"),
    ("猫", "我的猫很可爱"),
    ("Redis", "缓存用Redis实现"),
    ("デプロイ", "金曜日にデプロイしない"),
    ("회의", "회의는 월요일에 있습니다"),
    ("กาแฟ", "ฉันชอบดื่มกาแฟตอนเช้า"),
    ("किताब", "मुझे किताबें पसंद हैं"),
    ("серверы", "Сервер стоит в Казани"),
    ("еж", "Ёж живёт в саду"),
    ("كتاب", "قرأت الكِتَاب أمس"),
    ("שלום", "שָׁלוֹם לכולם"),
    ("ΟΔΟΣ", "η οδός είναι κλειστή"),
    ("HAUPTSTRASSE buro", "Das Büro liegt in der Hauptstraße"),
    ("cafe\u0301", "Le café est fermé"),
    ("ＧＰＵ", "The GPU is busy"),
    ("user name", "getUserName reads the cache"),
    ("http_server", "HTTPServer binds early"),
    ("urls", "parseURLs is slow"),
    ('"C++" AND (', "The C++ client is frozen"),
    ("C#", "The C# client is maintained"),
    ("deploying", "We deployed on Tuesday"),
    ("🚀", "Launch day 🚀"),
    ("to be", "To be or not"),
]


@pytest.mark.parametrize(("query", "expected"), SCRIPTS)
def test_words_match_in_any_script(engine, query, expected):
    for _, text in SCRIPTS:
        engine.ingest_fact(text)
    assert texts(engine.retrieve(query, 1)) == [expected]


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_is_stored_whole_and_can_be_asked(text):
    with Engine(config=WORDS) as engine:
        engine.ingest_fact(text, key="marker")
        assert texts(engine.retrieve(f"marker {text}")) == [text]


PHRASES = st.lists(st.sampled_from(["ant", "bee", "cat", "dog", "eel", "fox"]), min_size=1)


@settings(max_examples=30)
@given(st.lists(st.tuples(PHRASES.map(" ".join), st.booleans()), max_size=25))
def test_results_do_not_depend_on_when_the_index_was_built(writes):
    with Engine(config=WORDS) as stepwise, Engine(config=WORDS) as at_once:
        for text, read in writes:
            for engine in (stepwise, at_once):
                engine.ingest_fact(text, at=march(1))
            if read:
                stepwise.retrieve("ant")
        assert stepwise.retrieve("ant fox", 30) == at_once.retrieve("ant fox", 30)


@pytest.mark.parametrize(
    "at",
    [
        "2020-03-01",
        "2020-03-01T00:00:00Z",
        "2020-03-01 09:00+09:00",
        " 2020/03/01 ",
        "1 March 2020",
        "Mar 1, 2020",
        "Sun, 01 Mar 2020 00:00:00 GMT",
        date(2020, 3, 1),
        datetime(2020, 3, 1),
        datetime(2020, 2, 29, 19, tzinfo=timezone(timedelta(hours=-5))),
    ],
)
def test_spellings_of_one_time(engine, at):
    engine.ingest_fact("note", at=at)
    assert engine.retrieve("note")[0].at == datetime(2020, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": ""}, "text is empty"),
        ({"text": " \n"}, "text is empty"),
        ({"text": None}, "must be a string"),
        ({"text": "x" * 1_000_001}, "limit is 1,000,000"),
        ({"text": "half \ud83d"}, "not valid Unicode at character 6"),
        ({"kind": "opinion"}, "kind must be one of fact, identity, environment"),
        ({"supersedes": ["m9"]}, "no memory with the id"),
        ({"depends_on": ["banana"]}, "no memory with the id"),
        ({"supersedes": ["m1"]}, "is a turn"),
        ({"supersedes": 7}, "list of strings"),
        ({"authority": "boss"}, "tool, agent, user, policy"),
        ({"key": ""}, "key is empty"),
        ({"at": "soon"}, "not a date"),
        ({"at": 5}, "not a date"),
        ({"at": "2020-03-01 10:00 CST"}, "not a date"),
        ({"at": "01/02/2020"}, "ambiguous"),
        ({"at": "March 2020"}, "incomplete"),
        ({"at": march(2), "expires": march(1)}, "never hold"),
    ],
)
def test_a_bad_write_is_explained_and_stores_nothing(engine, arguments, message):
    engine.ingest_turn("Hello", speaker="user")
    with pytest.raises(EngrainError, match=message):
        engine.ingest_fact(**{"text": "note", **arguments})
    assert engine.frontier == 1


@pytest.mark.parametrize(("query", "k"), [("", 5), ("x" * 100_001, 5), ("x", 0), ("x", "5")])
def test_a_bad_question_is_refused(engine, query, k):
    with pytest.raises(EngrainError, match=r"^(query|k) "):
        engine.retrieve(query, k)
